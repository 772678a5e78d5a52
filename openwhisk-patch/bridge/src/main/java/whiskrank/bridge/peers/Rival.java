package whiskrank.bridge.peers;

import com.google.gson.JsonObject;
import java.util.Locale;

/** Another running controller whose events the agent could not keep apart from this one's. */
public final class Rival {
  /** Which cluster it belongs to, with the most serious case first. */
  enum Cluster {
    OTHER,
    UNKNOWN,
    SAME;

    String label() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  public final String controller;
  final Cluster cluster;

  Rival(String controller, Cluster cluster) {
    this.controller = controller;
    this.cluster = cluster;
  }

  public JsonObject toJson() {
    JsonObject json = new JsonObject();
    json.addProperty("controller", controller);
    json.addProperty("cluster", cluster.label());
    return json;
  }

  @Override
  public String toString() {
    switch (cluster) {
      case OTHER:
        return "controller " + controller + " of another OpenWhisk cluster";
      case SAME:
        return "a newer controller " + controller + " of this cluster";
      default:
        return "another controller " + controller + ", of this cluster or another,";
    }
  }
}

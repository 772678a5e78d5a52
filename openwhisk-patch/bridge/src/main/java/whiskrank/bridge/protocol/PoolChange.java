package whiskrank.bridge.protocol;

import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What an invoker reports of its pool; see docs/formats.md. */
public final class PoolChange {
  public enum Loss {
    EVICTED,
    EXPIRED,
    DESTROYED
  }

  /** One container of a listing. */
  public static final class Listed {
    /** The agent reads no greater age. */
    private static final long MAX_AGE_MS = 30 * 86_400_000L;

    private final Json.Fields fields;

    public Listed(long container, Action action, long sinceUseMs, long idleMs, boolean isReady) {
      fields =
          json -> {
            action.writeTo(json.name("container").value(container).name("action"));
            json.name("sinceUseMs").value(Math.min(sinceUseMs, MAX_AGE_MS));
            json.name("idleMs").value(Math.min(idleMs, MAX_AGE_MS));
            json.name("isReady").value(isReady);
          };
    }
  }

  private final String is;
  private final Json.Fields fields;

  private PoolChange(String is, Json.Fields fields) {
    this.is = is;
    this.fields = fields;
  }

  public static PoolChange started(long container, Action action, String callId) {
    return new PoolChange(
        "started",
        json -> {
          action.writeTo(json.name("container").value(container).name("action"));
          json.name("callId").value(callId);
        });
  }

  public static PoolChange preparing(long container, Action action, String reason) {
    return new PoolChange(
        "preparing",
        json -> {
          action.writeTo(json.name("container").value(container).name("action"));
          json.name("reason").value(reason);
        });
  }

  public static PoolChange ready(long container) {
    return new PoolChange("ready", json -> json.name("container").value(container));
  }

  /** {@code evictedFor} is null unless another needed its room. */
  public static PoolChange gone(long container, Loss loss, Action evictedFor, boolean isUnused) {
    return new PoolChange(
        "gone",
        json -> {
          json.name("container").value(container);
          json.name("loss").value(loss.name().toLowerCase(Locale.ROOT));
          if (evictedFor != null) {
            json.name("evictedFor").value(evictedFor.name);
          }
          if (isUnused) {
            json.name("unused").value(true);
          }
        });
  }

  public static PoolChange alive(Map<String, Integer> refusals) {
    return new PoolChange(
        "alive",
        json -> {
          json.name("refusals").beginObject();
          for (Map.Entry<String, Integer> refusal : refusals.entrySet()) {
            json.name(refusal.getKey()).value(refusal.getValue());
          }
          json.endObject();
        });
  }

  /** The keeper is null under OpenWhisk's own rules. */
  public static PoolChange listed(List<Listed> containers, Keeper keeper, String version) {
    return new PoolChange(
        "listed",
        json -> {
          json.name("containers").beginArray();
          for (Listed container : containers) {
            container.fields.writeTo(json.beginObject());
            json.endObject();
          }
          json.endArray();
          json.name("keeper").value(keeper == null ? null : keeper.name);
          json.name("version").value(version);
        });
  }

  public String toJson(int invoker, long epoch, long seq, int poolMb) {
    return Json.text(
        json -> {
          json.name("v").value(Event.PROTOCOL_VERSION);
          json.name("type").value("pool");
          json.name("invoker").value(invoker);
          json.name("epoch").value(epoch);
          json.name("seq").value(seq);
          json.name("poolMb").value(poolMb);
          fields.writeTo(json.name("change").beginObject().name("is").value(is));
          json.endObject();
        });
  }
}

package whiskrank.bridge;

import com.google.gson.JsonArray;
import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * Tells from the controllers' reports whether this one may use the prefix; see docs/architecture.md. A
 * peer runs for as long as its report keeps changing. That is counted in reads, so neither a step
 * of a clock nor an outage can make a running peer pass for a stopped one. Not thread-safe.
 */
final class Peers {
  /** At four reads a second, three of a peer's reports. */
  static final int READS_UNTIL_STOPPED = 12;

  /** As in core/protocol/reports.ts. */
  private static final long REPORT_LIFETIME_MS = 5000;

  private static final int MAX_REPORT_LENGTH = 1 << 20;
  private static final long MAX_WHOLE = 1L << 53;

  /** Why the controller must keep off the prefix for now. */
  static final class Objection {
    final Rival rival;

    /** False while the rival's report may be one that a stopped controller has left. */
    final boolean isCertain;

    /** False if only a peer has seen the rival. Passing that on could keep a rumour alive. */
    final boolean isFirstHand;

    Objection(Rival rival, boolean isCertain, boolean isFirstHand) {
      this.rival = rival;
      this.isCertain = isCertain;
      this.isFirstHand = isFirstHand;
    }
  }

  /** One process. Two with the same id overwrite each other's report. */
  private static final class Peer {
    final String controller;
    final long startedAtMs;
    JsonObject report;
    long changedAtRead;
    boolean hasChanged;

    Peer(String controller, long startedAtMs) {
      this.controller = controller;
      this.startedAtMs = startedAtMs;
    }
  }

  private final String controller;
  private final long startedAtMs;
  private final Supplier<String> clusterMark;
  private final Map<String, Peer> running = new HashMap<>();
  private Map<String, String> lastReports = Map.of();
  private long reads;

  /** The latest two, because controllers do not notice a new one at the same moment. */
  private List<String> marks = List.of();

  Peers(String controller, long startedAtMs, Supplier<String> clusterMark) {
    this.controller = controller;
    this.startedAtMs = startedAtMs;
    this.clusterMark = clusterMark;
  }

  /** Takes every report by its controller's id and Redis's time. Returns the gravest objection. */
  Optional<Objection> read(Map<String, String> reports, long nowMs) {
    reads++;
    refreshMarks();
    reports.forEach(
        (id, text) -> {
          if (text.equals(lastReports.get(id))) {
            return;
          }
          JsonObject report = Json.object(text, MAX_REPORT_LENGTH);
          // What a stopped cluster has left must not delay a start. If the age is only a step of
          // the clock, the next report shows that within a second.
          boolean isOld = nowMs - Json.whole(report.get("atMs"), MAX_WHOLE) > REPORT_LIFETIME_MS;
          if (!isOld || lastReports.containsKey(id)) {
            hear(id, report);
          }
        });
    lastReports = reports;
    running.values().removeIf(peer -> reads - peer.changedAtRead >= READS_UNTIL_STOPPED);
    return running.values().stream()
        .flatMap(peer -> objectionOf(peer).stream())
        .min(
            Comparator.comparing((Objection objection) -> !objection.isCertain)
                .thenComparing(objection -> !objection.isFirstHand)
                .thenComparing(objection -> objection.rival.cluster)
                .thenComparing(objection -> objection.rival.controller));
  }

  /** Adds what the peers need to know of this controller. */
  void describeIn(JsonObject report) {
    JsonArray texts = new JsonArray();
    marks.forEach(texts::add);
    report.addProperty("startedAtMs", startedAtMs);
    report.add("clusterMarks", texts);
  }

  private void refreshMarks() {
    String mark = clusterMark.get();
    if (mark != null && !marks.contains(mark)) {
      marks = marks.isEmpty() ? List.of(mark) : List.of(mark, marks.get(0));
    }
  }

  private void hear(String id, JsonObject report) {
    long itsStartMs = Json.whole(report.get("startedAtMs"), MAX_WHOLE);
    if (id.equals(controller) && itsStartMs == startedAtMs) {
      return;
    }
    Peer peer = running.computeIfAbsent(itsStartMs + " " + id, key -> new Peer(id, itsStartMs));
    peer.hasChanged |= peer.report != null;
    peer.report = report;
    peer.changedAtRead = reads;
  }

  private Optional<Objection> objectionOf(Peer peer) {
    Rival.Cluster cluster = clusterOf(peer);
    boolean hasOurId = peer.controller.equals(controller);
    // Of two with one id in one cluster, the newer is the one that stays.
    boolean isOurPredecessor = cluster == Rival.Cluster.SAME && peer.startedAtMs < startedAtMs;
    if (cluster == Rival.Cluster.OTHER || hasOurId && !isOurPredecessor) {
      return Optional.of(new Objection(new Rival(peer.controller, cluster), peer.hasChanged, true));
    }
    // A rival's report can stay hidden from us under that of the peer whose id it shares.
    JsonElement reported = peer.report.get("rival");
    if (!peer.hasChanged || reported == null || !reported.isJsonObject()) {
      return Optional.empty();
    }
    String id = Json.string(reported.getAsJsonObject().get("controller"));
    String itsCluster = Json.string(reported.getAsJsonObject().get("cluster"));
    return id != null && Rival.Cluster.OTHER.label().equals(itsCluster)
        ? Optional.of(new Objection(new Rival(id, Rival.Cluster.OTHER), true, false))
        : Optional.empty();
  }

  private Rival.Cluster clusterOf(Peer peer) {
    List<String> itsMarks = new ArrayList<>();
    JsonElement reported = peer.report.get("clusterMarks");
    if (reported != null && reported.isJsonArray()) {
      reported.getAsJsonArray().forEach(mark -> itsMarks.add(Json.string(mark)));
    }
    if (marks.isEmpty() || itsMarks.isEmpty()) {
      return Rival.Cluster.UNKNOWN;
    }
    return Collections.disjoint(new ArrayList<>(marks), itsMarks)
        ? Rival.Cluster.OTHER
        : Rival.Cluster.SAME;
  }
}

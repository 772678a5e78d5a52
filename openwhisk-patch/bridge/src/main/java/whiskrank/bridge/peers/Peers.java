package whiskrank.bridge.peers;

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
import whiskrank.bridge.protocol.Json;

/**
 * Tells from the controllers' reports whether this one may use the prefix; see
 * docs/architecture.md. A peer counts as running for as long as its report keeps changing. The time
 * without a change is counted in reads, so that neither a jump of a clock nor an outage can make a
 * running peer look stopped. Not thread-safe.
 */
public final class Peers {
  /** At four reads a second, this is the time in which a running peer writes three reports. */
  static final int READS_UNTIL_STOPPED = 12;

  /** As in core/protocol/reports.ts. */
  private static final long REPORT_LIFETIME_MS = 5000;

  private static final int MAX_REPORT_LENGTH = 1 << 20;
  private static final long MAX_WHOLE = 1L << 53;

  /** Why the controller must keep off the prefix for now. */
  public static final class Conflict {
    public final Rival rival;

    /** False while the rival's report may be one that a stopped controller has left. */
    public final boolean isCertain;

    /**
     * False if only a peer has seen the rival. Such a rival is left out of our own report, or two
     * peers could keep reporting it to each other after it has gone.
     */
    public final boolean isFirstHand;

    Conflict(Rival rival, boolean isCertain, boolean isFirstHand) {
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

  /**
   * This cluster's latest two marks, because its controllers do not notice a new mark at the same
   * moment.
   */
  private List<String> marks = List.of();

  public Peers(String controller, long startedAtMs, Supplier<String> clusterMark) {
    this.controller = controller;
    this.startedAtMs = startedAtMs;
    this.clusterMark = clusterMark;
  }

  /**
   * Takes every report by its controller's id, and Redis's time. Returns the most serious conflict.
   */
  public Optional<Conflict> read(Map<String, String> reports, long nowMs) {
    reads++;
    refreshMarks();
    reports.forEach(
        (id, text) -> {
          if (text.equals(lastReports.get(id))) {
            return;
          }
          JsonObject report = Json.object(text, MAX_REPORT_LENGTH);
          // Old reports that a stopped cluster has left must not delay a start. If one only looks
          // old because the clock jumped, its controller writes a new one within a second.
          boolean isOld = nowMs - Json.whole(report.get("atMs"), MAX_WHOLE) > REPORT_LIFETIME_MS;
          if (!isOld || lastReports.containsKey(id)) {
            noteReport(id, report);
          }
        });
    lastReports = reports;
    running.values().removeIf(peer -> reads - peer.changedAtRead >= READS_UNTIL_STOPPED);
    return running.values().stream()
        .flatMap(peer -> conflictOf(peer).stream())
        .min(
            Comparator.comparing((Conflict conflict) -> !conflict.isCertain)
                .thenComparing(conflict -> !conflict.isFirstHand)
                .thenComparing(conflict -> conflict.rival.cluster)
                .thenComparing(conflict -> conflict.rival.controller));
  }

  /** Adds what the peers need to know of this controller. */
  public void describeIn(JsonObject report) {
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

  private void noteReport(String id, JsonObject report) {
    long itsStartMs = Json.whole(report.get("startedAtMs"), MAX_WHOLE);
    if (id.equals(controller) && itsStartMs == startedAtMs) {
      return;
    }
    Peer peer = running.computeIfAbsent(itsStartMs + " " + id, key -> new Peer(id, itsStartMs));
    peer.hasChanged |= peer.report != null;
    peer.report = report;
    peer.changedAtRead = reads;
  }

  private Optional<Conflict> conflictOf(Peer peer) {
    Rival.Cluster cluster = clusterOf(peer);
    boolean hasOurId = peer.controller.equals(controller);
    // Of two with one id in one cluster, the newer is the one that stays.
    boolean isOurPredecessor = cluster == Rival.Cluster.SAME && peer.startedAtMs < startedAtMs;
    if (cluster == Rival.Cluster.OTHER || hasOurId && !isOurPredecessor) {
      return Optional.of(new Conflict(new Rival(peer.controller, cluster), peer.hasChanged, true));
    }
    // If a rival has the id of one of our peers, the two overwrite each other's report and we may
    // never read the rival's. So believe the peer when it reports the rival.
    JsonElement reported = peer.report.get("rival");
    if (!peer.hasChanged || reported == null || !reported.isJsonObject()) {
      return Optional.empty();
    }
    String id = Json.string(reported.getAsJsonObject().get("controller"));
    String itsCluster = Json.string(reported.getAsJsonObject().get("cluster"));
    return id != null && Rival.Cluster.OTHER.label().equals(itsCluster)
        ? Optional.of(new Conflict(new Rival(id, Rival.Cluster.OTHER), true, false))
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

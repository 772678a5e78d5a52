package whiskrank.bridge.peers;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Controller 0 started at 100, and its cluster's mark is "ours". */
class PeersTest {
  private final Map<String, String> reports = new HashMap<>();
  private String mark = "ours";
  private final Peers peers = new Peers("0", 100, () -> mark);
  private int atMs;
  private long nowMs;

  @ParameterizedTest
  @CsvSource({
    "a second controller of the cluster, 1, 50,  ours,   none",
    "one that has read no ping yet,      1, 50,  ,       none",
    "our own report,                     0, 100, ours,   none",
    "the one that we replace,            0, 50,  ours,   none",
    "the one that replaces us,           0, 150, ours,   0 same",
    "another cluster with our id,        0, 50,  theirs, 0 other",
    "another cluster with another id,    7, 150, theirs, 7 other",
    "our id in a cluster not known,      0, 50,  ,       0 unknown"
  })
  void judgesARunningPeer(String who, String id, long startedAtMs, String itsMark, String verdict) {
    for (int round = 0; round < 2; round++) {
      reports.put(id, report(startedAtMs, itsMark).toString());
      read();
    }

    assertThat(read()).as(who).isEqualTo(verdict);
  }

  @Test
  void onlySuspectsAReportThatNeverChangesAndThenIgnoresIt() {
    reports.put("1", report(50, "theirs").toString());
    for (int read = 0; read < Peers.READS_UNTIL_STOPPED; read++) {
      assertThat(read()).isEqualTo("perhaps 1 other");
    }

    assertThat(read()).isEqualTo("none");
    assertThat(read()).isEqualTo("none");
  }

  @Test
  void doesNotWaitOnWhatAClusterLeftLongAgo() {
    reports.put("0", report(50, "theirs").toString());
    reports.put("1", report(50, "theirs").toString());
    nowMs = 60_000;

    assertThat(read()).isEqualTo("none");
  }

  @ParameterizedTest
  @ValueSource(longs = {-3_600_000, 3_600_000})
  void findsARivalAndLosesItWhateverTheClockSays(long stepMs) {
    nowMs = stepMs;
    for (int round = 0; round < 3; round++) {
      reports.put("1", report(50, "theirs").toString());
      read();
    }
    for (int read = 1; read < Peers.READS_UNTIL_STOPPED; read++) {
      assertThat(read()).isEqualTo("1 other");
    }

    assertThat(read()).isEqualTo("none");
  }

  @Test
  void remembersARivalWhoseReportOursHasOverwritten() {
    for (int round = 0; round < 2; round++) {
      reports.put("0", report(50, "theirs").toString());
      read();
      reports.put("0", report(100, "ours").toString());
      read();
    }

    assertThat(read()).isEqualTo("0 other");
  }

  @Test
  void believesAPeerThatSeesAnotherCluster() {
    for (int round = 0; round < 2; round++) {
      JsonObject report = report(50, "ours");
      report.add("rival", new Rival("1", Rival.Cluster.OTHER).toJson());
      reports.put("1", report.toString());
      read();
    }

    assertThat(peers.read(reports, nowMs).orElseThrow().isFirstHand).isFalse();
    assertThat(read()).isEqualTo("1 other");
  }

  @Test
  void staysWithItsClusterWhenKafkaDeletesTheOldestPing() {
    read();
    mark = "newer";
    reports.put("1", report(50, "ours").toString());
    reports.put("2", report(150, "newer").toString());

    assertThat(read()).isEqualTo("none");
  }

  @Test
  void takesNoMalformedReportForAnotherCluster() {
    reports.putAll(Map.of("1", "junk", "2", "{\"clusterMarks\":5,\"rival\":[]}"));

    assertThat(read()).isEqualTo("none");
  }

  private JsonObject report(long startedAtMs, String itsMark) {
    JsonObject report = new JsonObject();
    report.addProperty("atMs", atMs++);
    Peers writer = new Peers("any", startedAtMs, () -> itsMark);
    writer.read(Map.of(), 0);
    writer.describeIn(report);
    return report;
  }

  private String read() {
    return peers
        .read(Map.copyOf(reports), nowMs)
        .map(
            why ->
                (why.isCertain ? "" : "perhaps ")
                    + why.rival.controller
                    + " "
                    + why.rival.cluster.label())
        .orElse("none");
  }
}

package whiskrank.bridge;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.settings;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.peers.Installation;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.Fixtures;
import whiskrank.bridge.telemetry.Occurrence;

/** What the plugin tells Redis and its log, and what it must not. */
class DisclosureTest extends BridgeHarness {
  private static final String SECRET = "key-or-parameter";

  @Test
  void reportsItsControllerAndThePackagesVersionAgainAndAgain() throws Exception {
    redis.start();
    Installation installation =
        new Installation("akka-2.12", "some.Provider", 60, null, () -> "0@1");
    Settings settings =
        settings("redis-url=\"" + redis.url() + "\"", "mode=shadow", "namespaces=guest");
    long startedAtMs = System.currentTimeMillis();
    bridge = Bridge.start(settings, "0", installation, telemetry);
    eventually(() -> assertThat(report()).isNotNull());

    JsonObject report = object(report());
    long atMs = report.remove("atMs").getAsLong();
    assertThat(atMs).isBetween(startedAtMs - 5000, System.currentTimeMillis() + 5000);
    assertThat(report.remove("startedAtMs").getAsLong()).isBetween(startedAtMs, atMs + 5000);
    assertThat(report.remove("uptimeMs").getAsLong()).isBetween(0L, atMs + 5000 - startedAtMs);
    // The report's version is the pom's.
    JsonObject npm = object(Files.readString(Fixtures.REPOSITORY.resolve("package.json")));
    assertThat(report.remove("version")).isEqualTo(npm.get("version"));
    assertThat(report)
        .isEqualTo(
            object(
                "{v:1, builtFor:none, runningOn:'akka-2.12', entitlementProvider:'some.Provider',"
                    + " invocationsPerMinute:60, concurrentInvocations:null, mode:shadow,"
                    + " namespaces:[guest], clusterMarks:['0@1'], drains:[]}"));
    eventually(() -> assertThat(object(report()).get("atMs").getAsLong()).isGreaterThan(atMs));
  }

  /** OpenWhisk's exceptions can quote the activation's message, with its key and parameters. */
  @Test
  void passesOnNoTextOfTheControllersExceptions() throws Exception {
    // The append-only file keeps every write, even one that is later replaced.
    redis.start("--appendonly", "yes", "--appendfsync", "always", "--appenddirname", "writes");
    startBridge(redis.url(), "report-ms=100");
    awaitConnected(true);
    bridge.placed(verdict(bridge.decide("a", DisclosureTest::fail, any -> true)), 0);
    bridge.placed(exchange("b", any -> fail(), answer("b", 0)), 0);
    bridge.completed("b", Outcome.SYSTEM_ERROR);
    eventually(() -> assertThat(events("completed")).hasSize(1));
    eventually(() -> assertThat(telemetry.totals).containsEntry(Occurrence.INTERNAL_ERROR, 2L));

    eventually(
        () -> assertThat(telemetry.lines).anyMatch(line -> line.contains("IllegalStateException")));
    assertThat(telemetry.lines).noneMatch(line -> line.contains(SECRET));
    assertThat(folder.resolve("writes/appendonly.aof.1.incr.aof"))
        .content()
        .contains("guest/hello")
        .doesNotContain(SECRET);
  }

  /** The adapter can hand over no more of a call than this, so a new field needs a second look. */
  @Test
  void knowsOnlyTheseFieldsOfAnAction() {
    assertThat(Action.class.getDeclaredFields())
        .filteredOn(field -> !Modifier.isStatic(field.getModifiers()))
        .extracting(field -> field.getName())
        .containsExactlyInAnyOrder(
            "name",
            "revision",
            "caller",
            "memoryMb",
            "timeoutMs",
            "maxConcurrent",
            "blackbox",
            "kind",
            "wishes");
  }

  private String report() {
    return inRedis(client -> client.hget("whiskrank:controllers", "0"));
  }

  private static JsonObject object(String text) {
    return JsonParser.parseString(text).getAsJsonObject();
  }

  private static <T> T fail() {
    throw new IllegalStateException(SECRET, new IllegalArgumentException(SECRET));
  }
}

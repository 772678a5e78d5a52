package whiskrank.bridge.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.io.IOException;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.RedisServer;
import whiskrank.bridge.telemetry.Fallback;

/** The bridge against sentinels that disagree, are away or turn it down. */
class SentinelTest extends BridgeHarness {
  private final List<RedisServer> others = new ArrayList<>();

  @AfterEach
  void killOthers() throws InterruptedException {
    for (RedisServer server : others) {
      server.kill();
    }
  }

  @Test
  void believesTheSentinelThatKnowsOfTheLatestFailoverEvenOnceItIsGone() throws Exception {
    RedisServer old = another();
    RedisServer outdated = another();
    RedisServer informed = another();
    old.start();
    redis.start();
    outdated.startSentinel(monitor(old));
    startBridge(
        "redis+sentinel://127.0.0.1:" + outdated.port + ",127.0.0.1:" + informed.port + "/main");
    awaitLine("connected to Redis at 127.0.0.1:" + old.port);

    informed.startSentinel(monitor(redis), "sentinel config-epoch main 1");
    awaitLine("connected to Redis at 127.0.0.1:" + redis.port);
    telemetry.lines.clear();
    informed.kill();
    outdated.kill();
    awaitLine("cannot use the sentinel at 127.0.0.1:" + informed.port);
    awaitLine("cannot use the sentinel at 127.0.0.1:" + outdated.port);
    outdated.startSentinel(monitor(old));
    awaitLine("answers again");
    assertAgentDecides("a");
    assertThat(telemetry.lines).noneMatch(line -> line.contains("a new primary"));
  }

  @Test
  void startsWithoutASentinelAndOutlivesTheLast() throws Exception {
    RedisServer sentinel = another();
    redis.start();
    startBridge("redis+sentinel://127.0.0.1:" + sentinel.port + "/main");
    awaitLine("no sentinel names the primary");
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.DISCONNECTED);
    sentinel.startSentinel(monitor(redis));
    awaitConnected(true);

    sentinel.kill();
    redis.kill();
    awaitConnected(false);
    redis.start();
    awaitConnected(true);
    assertAgentDecides("b");
  }

  @ParameterizedTest
  @CsvSource({
    "s3cret-one, main, NOAUTH",
    "s3cret-one, main?sentinel_password=s3cret-one, WRONGPASS",
    "s3cret-two, main?sentinel_password=s3cret-two, WRONGPASS",
    "s3cret-one, main/99?sentinel_password=s3cret-two, DB index",
    "s3cret-one, other?sentinel_password=s3cret-two, No such master"
  })
  void logsAWrongSettingWithoutAPassword(String password, String path, String reason)
      throws Exception {
    RedisServer sentinel = another();
    redis.start("--requirepass", "s3cret-one");
    sentinel.startSentinel(monitor(redis), "requirepass s3cret-two");
    startBridge("redis+sentinel://:" + password + "@127.0.0.1:" + sentinel.port + "/" + path);

    awaitLine("cannot use Redis", reason);
    assertThat(telemetry.lines).noneMatch(line -> line.contains("s3cret"));
  }

  private RedisServer another() throws IOException {
    RedisServer server = new RedisServer(Files.createTempDirectory(folder, "server"));
    others.add(server);
    return server;
  }

  private static String monitor(RedisServer primary) {
    return "sentinel monitor main 127.0.0.1 " + primary.port + " 1";
  }

  private void awaitLine(String... parts) {
    eventually(
        () -> assertThat(telemetry.lines).anySatisfy(line -> assertThat(line).contains(parts)));
  }
}

package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.RedisProxy;
import whiskrank.bridge.support.RedisServer;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.threads.Threads;

/** The bridge against a Redis that runs, but is the wrong one or turns it away. */
class FailoverTest extends BridgeHarness {
  /** No call comes, so no refused event can show the demotion. */
  @ParameterizedTest
  @CsvSource({"yes, -info", "no, +info"})
  void leavesADemotedPrimaryAndReadsTheNewOne(String isReadOnly, String acl) throws Exception {
    RedisServer demoted = new RedisServer(Files.createDirectory(folder.resolve("demoted")));
    redis.start();
    demoted.start("--replica-read-only", isReadOnly);
    try (RedisProxy address = new RedisProxy(demoted.port);
        Jedis client = demoted.client()) {
      client.aclSetUser("default", acl);
      startBridge(address.url());
      awaitConnected(true);
      inRedis(primary -> primary.set("whiskrank:rollout", "{\"v\":1,\"mode\":\"off\"}"));
      address.sendNewConnectionsTo(redis.port);
      // It never catches up, so the roll-out can be read only from the new primary.
      client.replicaof("127.0.0.1", demoted.port);

      eventually(() -> assertThat(events("snapshot")).hasSize(1));
      assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.OFF);
      assertThat(telemetry.lines).anyMatch(line -> line.contains("READONLY"));
      inRedis(primary -> primary.set("whiskrank:rollout", "{\"v\":1,\"mode\":\"on\"}"));
      eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains("is now on")));
      awaitConnected(true);
      assertAgentDecides("b");
    } finally {
      demoted.kill();
    }
  }

  @ParameterizedTest
  @CsvSource({
    "requirepass, other, NOAUTH",
    "maxclients, 1, max number of clients",
    "maxclients, 2, max number of clients",
    "maxclients, 3, max number of clients",
    "min-replicas-to-write, 1, NOREPLICAS"
  })
  void logsTheServersReason(String setting, String value, String reason) throws Exception {
    redis.start();
    try (Jedis client = redis.client()) {
      client.sendCommand(Command.CONFIG, "SET", setting, value);
      startBridge(redis.url());

      assertFirstWarningHas(reason);
    }
  }

  /** Protected mode lets loopback in, so a server of the test's own does what Redis would. */
  @ParameterizedTest
  @CsvSource({"''", ":s3cret@"})
  void logsTheReasonOfProtectedMode(String login) throws Exception {
    try (ServerSocket server = new ServerSocket(0, 8, InetAddress.getLoopbackAddress())) {
      Threads.daemon("denier", () -> deny(server)).start();
      startBridge("redis://" + login + "127.0.0.1:" + server.getLocalPort());

      assertFirstWarningHas("DENIED Redis is running in protected mode");
    }
  }

  @Test
  void keepsNoSessionWithAReplica() throws Exception {
    redis.start("--replica-read-only", "no", "--replicaof", "127.0.0.1", "" + redis.port);
    startBridge(redis.url());

    assertFirstWarningHas("replica");
    assertThat(events()).isEmpty();
  }

  private void assertFirstWarningHas(String reason) {
    eventually(() -> assertThat(telemetry.lines).isNotEmpty());
    assertThat(telemetry.lines).first().asString().contains("cannot use Redis", reason);
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.DISCONNECTED);
  }

  private static void deny(ServerSocket server) {
    while (!server.isClosed()) {
      try (Socket client = server.accept()) {
        client
            .getOutputStream()
            .write("-DENIED Redis is running in protected mode\r\n".getBytes(UTF_8));
      } catch (IOException closed) {
        // The client has hung up, or the test is over.
      }
    }
  }
}

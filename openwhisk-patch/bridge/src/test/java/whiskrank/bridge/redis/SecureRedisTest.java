package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.PATIENCE;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import redis.clients.jedis.Jedis;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.Fixtures;
import whiskrank.bridge.support.RedisServer;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/**
 * The bridge over TLS, as the ACL user of docs/installing.md. The test itself uses the plain port.
 */
class SecureRedisTest extends BridgeHarness {
  private static final String PASSWORD = "s3cret";
  private static final String OFF = "{\"v\":1,\"mode\":\"off\"}";

  @TempDir static Path keys;
  private int tlsPort;

  @BeforeAll
  static void makeCertificates() throws Exception {
    certify("ca", "");
    certify("other-ca", "");
    certify("server", " -CA ca.pem -CAkey ca.key -addext subjectAltName=IP:127.0.0.1");
    Files.writeString(
        keys.resolve("both.pem"),
        Files.readString(keys.resolve("other-ca.pem")) + Files.readString(keys.resolve("ca.pem")));
  }

  @BeforeEach
  void startRedis() throws Exception {
    tlsPort = Fixtures.freePort();
    redis.start(
        "--tls-port",
        "" + tlsPort,
        "--tls-cert-file",
        keys.resolve("server.pem").toString(),
        "--tls-key-file",
        keys.resolve("server.key").toString(),
        "--tls-auth-clients",
        "no");
    String page = Files.readString(Fixtures.REPOSITORY.resolve("docs/installing.md"));
    Matcher rules = Pattern.compile("ACL SETUSER plugin (.+)").matcher(page);
    assertThat(rules.find()).isTrue();
    changeAcl(rules.group(1).replace("PASSWORD", PASSWORD).split(" "));
  }

  @Test
  void needsNoMoreThanTheDocumentedAcl() throws Exception {
    connectSecurely();
    assertAgentDecides("a");
    inRedis(client -> client.set("whiskrank:rollout", OFF));
    eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains("is now off")));
    inRedis(Jedis::flushAll);

    try (Jedis client = redis.client()) {
      eventually(() -> assertThat(client.get("whiskrank:rollout")).isEqualTo(OFF));
      eventually(() -> assertThat(client.hget("whiskrank:controllers", "0")).contains("\"off\""));
      assertThat(client.aclLogBinary()).isEmpty();
    }
    assertThat(telemetry.lines).noneMatch(line -> line.startsWith("WARN"));
  }

  @ParameterizedTest
  @CsvSource({
    "127.0.0.1, other-ca.pem, s3cret, certification path",
    "127.0.0.1, '', s3cret, certification path",
    "localhost, ca.pem, s3cret, matching localhost",
    "127.0.0.1, ca.pem, not-s3cret, WRONGPASS"
  })
  void staysAwayOnAWrongCaHostOrPassword(String host, String ca, String password, String problem)
      throws Exception {
    start(host, ca, password);

    eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains(problem)));
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.DISCONNECTED);
    assertThat(events()).isEmpty();
    assertThat(telemetry.lines).noneMatch(line -> line.contains(PASSWORD));
  }

  @Test
  void findsItsPrimaryThroughASentinelWithTheDocumentedAcl() throws Exception {
    String page = Files.readString(Fixtures.REPOSITORY.resolve("docs/installing.md"));
    Matcher rules = Pattern.compile("ACL SETUSER (watcher .+)").matcher(page);
    assertThat(rules.find()).isTrue();
    RedisServer sentinel = new RedisServer(Files.createDirectory(folder.resolve("sentinel")));
    try {
      sentinel.startSentinel(
          "port 0",
          "tls-port " + sentinel.port,
          "tls-auth-clients no",
          "tls-replication yes",
          "tls-cert-file " + keys.resolve("server.pem"),
          "tls-key-file " + keys.resolve("server.key"),
          "tls-ca-cert-file " + keys.resolve("ca.pem"),
          "user default off",
          "user " + rules.group(1),
          "sentinel monitor main 127.0.0.1 " + tlsPort + " 1");
      startBridge(
          String.format(
              "rediss+sentinel://plugin:%s@127.0.0.1:%d/main?%s",
              PASSWORD, sentinel.port, "sentinel_username=watcher&sentinel_password=PASSWORD"),
          "redis-ca-file=\"" + keys.resolve("ca.pem") + "\"");
      awaitConnected(true);

      assertAgentDecides("a");
    } finally {
      sentinel.kill();
    }
  }

  @Test
  void worksWithOneWarningIfItMayNotReport() throws Exception {
    changeAcl("-hset");
    connectSecurely();
    eventually(() -> assertThat(bridge.total(Occurrence.REFUSED_WRITE)).isGreaterThan(1));

    assertAgentDecides("a");
    assertThat(bridge.total(Occurrence.CONNECTION_LOSS)).isZero();
    assertThat(telemetry.lines).filteredOn(line -> line.startsWith("WARN")).hasSize(1);
  }

  @Test
  void worksWithTwoWarningsIfItMayNeitherTrimNorLookForAnotherCluster() throws Exception {
    changeAcl("-info", "-memory", "-xlen", "-xtrim", "-hgetall");
    connectSecurely();

    assertAgentDecides("a");
    assertThat(telemetry.lines).filteredOn(line -> line.contains("NOPERM")).hasSize(2);
  }

  @Test
  void asksNothingIfItMayNotReadTheOffSwitch() throws Exception {
    changeAcl("-get");
    start("127.0.0.1", "ca.pem", PASSWORD);

    eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains("NOPERM")));
    assertThat(verdict(ask("a")).fallback()).hasValue(Fallback.DISCONNECTED);
  }

  @Test
  void abandonsAnEncryptedWriteThatBlocksAndReturns() throws Exception {
    connectSecurely();
    redis.freeze();
    // More than the sockets' buffers hold.
    Action huge = new Action("x".repeat(32_000_000), "1", "guest", 256, 1, 1, false);
    assertThat(verdict(bridge.decide("a", () -> huge, invoker -> true)).fallback())
        .hasValue(Fallback.DISCONNECTED);

    redis.thaw();
    awaitConnected(true);
    assertAgentDecides("b");
  }

  private void connectSecurely() throws InterruptedException {
    start("127.0.0.1", "both.pem", PASSWORD);
    awaitConnected(true);
  }

  private void start(String host, String ca, String password) throws InterruptedException {
    startBridge(
        "rediss://plugin:" + password + "@" + host + ":" + tlsPort,
        "redis-ca-file=\"" + (ca.isEmpty() ? "" : keys.resolve(ca)) + "\"",
        "report-ms=100");
  }

  private void changeAcl(String... rules) {
    inRedis(client -> client.aclSetUser("plugin", rules));
  }

  private static void certify(String name, String options) throws Exception {
    String command =
        "openssl req -x509 -days 2 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256"
            + " -subj /CN=NAME -keyout NAME.key -out NAME.pem";
    Path log = keys.resolve("openssl.log");
    Process openssl =
        new ProcessBuilder(List.of((command.replace("NAME", name) + options).split(" ")))
            .directory(keys.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    assertThat(openssl.waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
    assertThat(openssl.exitValue()).as(Files.readString(log)).isZero();
  }
}

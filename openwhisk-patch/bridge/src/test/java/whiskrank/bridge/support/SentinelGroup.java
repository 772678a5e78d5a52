package whiskrank.bridge.support;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.Protocol.Command;

/** A primary, a replica and three sentinels that know each other from the start. */
public final class SentinelGroup {
  private static final String SENTINEL_PASSWORD = "s3cret-of-sentinels";
  private static final String PASSWORD = "s3cret-of-redis";

  public final RedisServer primary;

  /** The last one leads any failover. */
  public final List<RedisServer> sentinels = new ArrayList<>();

  private final RedisServer replica;

  /** The caller kills the replica, which this only starts. */
  public SentinelGroup(Path folder, RedisServer replica) throws IOException {
    this.replica = replica;
    primary = new RedisServer(Files.createTempDirectory(folder, "primary"));
    for (int count = 0; count < 3; count++) {
      sentinels.add(new RedisServer(Files.createTempDirectory(folder, "sentinel")));
    }
  }

  public void start() throws IOException {
    // Clients have a user of their own, so that the default one can be shut out without them.
    String user = "--user client on >" + PASSWORD + " ~* &* +@all";
    // Without a disk, Redis would wait 5 s for more replicas.
    primary.start((user + " --repl-diskless-sync no").split(" "));
    replica.start((user + " --replicaof 127.0.0.1 " + primary.port).split(" "));
    try (Jedis client = replica.client()) {
      eventually(() -> assertThat(client.info("replication")).contains("link_status:up"));
    }
    for (RedisServer sentinel : sentinels) {
      sentinel.startSentinel(configurationOf(sentinel));
    }
  }

  public String url() {
    String hosts = sentinels.stream().map(one -> "127.0.0.1:" + one.port).collect(joining(","));
    return String.format(
        "redis+sentinel://client:%s@%s/main?sentinel_password=%s",
        PASSWORD, hosts, SENTINEL_PASSWORD);
  }

  /** A connection that {@link #cutOffPrimary} leaves alone. */
  public static Jedis clientOf(RedisServer server) {
    Jedis client = server.client();
    client.auth("client", PASSWORD);
    return client;
  }

  /** Shuts the sentinels and the replica out of the primary, which goes on serving its clients. */
  public void cutOffPrimary() {
    try (Jedis client = clientOf(primary)) {
      client.aclSetUser("default", "off");
      client.sendCommand(Command.CLIENT, "KILL", "USER", "default");
    }
  }

  /**
   * Waits until the replica is promoted. The sentinels' timers are short only from here on, so that
   * a busy machine causes no failover before. The first sentinel may be away.
   */
  public void awaitFailover() {
    for (RedisServer sentinel : sentinels.subList(1, 3)) {
      try (Jedis client = sentinel.client()) {
        client.auth(SENTINEL_PASSWORD);
        client.sendCommand(Command.SENTINEL, "DEBUG", "ask-period", "100", "tilt-period", "100");
        client.sentinelSet("main", Map.of("down-after-milliseconds", "400"));
      }
    }
    try (Jedis leader = sentinels.get(2).client()) {
      leader.auth(SENTINEL_PASSWORD);
      eventually(
          () -> assertThat(leader.sentinelGetMasterAddrByName("main")).contains("" + replica.port));
    }
  }

  public void kill() throws InterruptedException {
    primary.kill();
    for (RedisServer sentinel : sentinels) {
      sentinel.kill();
    }
  }

  private String[] configurationOf(RedisServer sentinel) {
    // Only one can reach its quorum, so that no split vote delays the failover.
    int quorum = sentinel == sentinels.get(2) ? 2 : 4;
    List<String> lines = new ArrayList<>();
    lines.add("requirepass " + SENTINEL_PASSWORD);
    lines.add("sentinel myid " + idOf(sentinel));
    lines.add("sentinel monitor main 127.0.0.1 " + primary.port + " " + quorum);
    lines.add("sentinel failover-timeout main 3000");
    lines.add("sentinel known-replica main 127.0.0.1 " + replica.port);
    for (RedisServer other : sentinels) {
      if (other != sentinel) {
        lines.add("sentinel known-sentinel main 127.0.0.1 " + other.port + " " + idOf(other));
      }
    }
    return lines.toArray(String[]::new);
  }

  private static String idOf(RedisServer sentinel) {
    return String.format("%040d", sentinel.port);
  }
}

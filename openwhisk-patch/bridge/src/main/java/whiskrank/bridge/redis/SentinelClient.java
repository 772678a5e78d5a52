package whiskrank.bridge.redis;

import java.io.IOException;
import java.net.InetAddress;
import java.util.List;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.exceptions.JedisDataException;
import whiskrank.bridge.settings.RedisAddress;
import whiskrank.bridge.settings.Settings;

/** Asks one sentinel where the primary is, on a connection that it makes anew when it is lost. */
final class SentinelClient {
  final RedisAddress address;

  private final Settings settings;
  private final HostLookup lookup;
  private volatile RedisConnection connection;

  static final class Answer {
    final RedisAddress primary;

    /** Each failover raises it, so of two answers the one with the higher epoch is the newer. */
    final long configEpoch;

    final long atNanos = System.nanoTime();

    Answer(RedisAddress primary, long configEpoch) {
      this.primary = primary;
      this.configEpoch = configEpoch;
    }
  }

  SentinelClient(Settings settings, RedisAddress address) {
    this.settings = settings;
    this.address = address;
    this.lookup = new HostLookup(() -> InetAddress.getAllByName(address.host));
  }

  /** Only one thread may call this. The socket's timeout bounds each of its waits. */
  Answer ask() throws IOException, InterruptedException {
    try {
      if (connection == null) {
        connection = RedisConnection.open(settings, address, lookup.addresses());
      }
      return readAnswer(new Jedis(connection));
    } catch (IOException | RuntimeException error) {
      close();
      connection = null;
      lookup.preferNext();
      throw error;
    }
  }

  /** Any thread may call this, which also ends a wait for a reply. */
  void close() {
    RedisConnection open = connection;
    if (open != null) {
      open.close();
    }
  }

  /**
   * While a sentinel leads a failover, MASTER gives the new epoch with the old address. So the
   * address comes from the second question, whose answer is never older than that epoch.
   */
  private Answer readAnswer(Jedis sentinel) {
    String name = settings.redis.primaryName;
    long configEpoch = Long.parseLong(sentinel.sentinelMaster(name).get("config-epoch"));
    List<String> primary = sentinel.sentinelGetMasterAddrByName(name);
    if (primary == null) {
      throw new JedisDataException("it no longer monitors " + name);
    }
    return new Answer(
        settings.redis.at(primary.get(0), Integer.parseInt(primary.get(1))), configEpoch);
  }
}

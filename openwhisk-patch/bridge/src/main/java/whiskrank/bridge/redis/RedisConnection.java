package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.stream.Stream;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.Protocol.Command;
import redis.clients.jedis.exceptions.JedisConnectionException;
import redis.clients.jedis.exceptions.JedisDataException;
import whiskrank.bridge.settings.RedisAddress;
import whiskrank.bridge.settings.Settings;

/** A Jedis connection that lives for one socket and that any thread may abort. */
final class RedisConnection extends Connection {
  private static final String READ_ONLY = "READONLY";

  /**
   * The plain socket beneath any TLS. The methods of a TLS socket may wait for a thread that is
   * blocked on it, and this one's do not.
   */
  private final Socket transport;

  private RedisConnection(Socket transport, Socket socket, JedisClientConfig config) {
    // Left alone, Jedis reopens a closed socket on the next command, and skips AUTH and SUBSCRIBE.
    // Handed the same one again, it fails.
    super(() -> socket, config);
    this.transport = transport;
  }

  static RedisConnection open(Settings settings, InetAddress[] hosts) throws IOException {
    RedisAddress address = settings.redis;
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .timeoutMillis(settings.redisSilenceMs)
            .user(address.user)
            .password(address.password)
            .database(address.database)
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .build();
    Socket transport = connectToAny(hosts, address.port, config);
    Socket socket = address.tls ? settings.tls.secure(transport, address) : transport;
    return new RedisConnection(transport, socket, config);
  }

  private static Socket connectToAny(InetAddress[] hosts, int port, JedisClientConfig config) {
    JedisConnectionException failure = null;
    for (InetAddress host : hosts) {
      try {
        HostAndPort server = new HostAndPort(host.getHostAddress(), port);
        return new DefaultJedisSocketFactory(server, config).createSocket();
      } catch (JedisConnectionException refused) {
        failure = refused;
      }
    }
    throw failure;
  }

  /**
   * Whether Redis refuses only this command or key, which placement may be able to do without. Any
   * other error, such as OOM, READONLY or MISCONF, says that the server is unfit for events too.
   */
  static boolean concernsOneCommand(JedisDataException error) {
    return Stream.of("NOPERM", "WRONGTYPE", "ERR").anyMatch(error.getMessage()::startsWith);
  }

  /**
   * Throws if the server is a replica. A writable replica refuses no write, so only INFO reveals
   * it. If INFO is forbidden, it goes unnoticed.
   */
  void requirePrimary() {
    try {
      sendCommand(Command.INFO, "replication");
      if (new String((byte[]) getOne(), UTF_8).contains("role:slave")) {
        throw new JedisDataException(READ_ONLY + " this server is a replica");
      }
    } catch (JedisDataException error) {
      if (!concernsOneCommand(error)) {
        throw error;
      }
    }
  }

  static boolean meansReplica(Throwable failure) {
    return failure instanceof JedisDataException
        && Stream.of(READ_ONLY, "MASTERDOWN").anyMatch(failure.getMessage()::startsWith);
  }

  /** Any thread may ask, even while another is blocked reading. */
  boolean hasUnreadBytes() {
    try {
      return transport.getInputStream().available() > 0;
    } catch (IOException closed) {
      return false;
    }
  }

  /** Sends the buffered commands without waiting for their replies. */
  @Override
  public void flush() {
    super.flush();
  }

  /** Closes without flushing, which also frees a thread that is blocked on the socket. */
  @Override
  public void close() {
    try {
      // Null if Jedis closes the connection in its constructor, after a failed login.
      if (transport != null) {
        transport.close();
      }
      forceDisconnect();
    } catch (IOException error) {
      throw new JedisConnectionException(error);
    }
  }
}

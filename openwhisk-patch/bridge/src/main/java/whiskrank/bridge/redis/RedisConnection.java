package whiskrank.bridge.redis;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;

import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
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
import whiskrank.bridge.placement.RedisClock;
import whiskrank.bridge.settings.RedisAddress;
import whiskrank.bridge.settings.Settings;

/** A Jedis connection that lives for one socket and that any thread may abort. */
final class RedisConnection extends Connection {
  private static final String READ_ONLY = "READONLY";
  private static final String NOT_A_STRING = "WRONGTYPE";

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

  static RedisConnection open(Settings settings, RedisAddress address, InetAddress[] hosts)
      throws IOException {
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
      if (text(getOne()).contains("role:slave")) {
        throw new JedisDataException(READ_ONLY + " this server is a replica");
      }
    } catch (JedisDataException error) {
      if (!concernsOneCommand(error)) {
        throw error;
      }
    }
  }

  /**
   * Sets the clock and reads the keys, in one round trip. A key that is gone gives null, and one of
   * another type gives text that is no JSON. Throws if one may not be read.
   */
  List<String> readWithTime(RedisClock clock, String... keys) {
    long askedAtNanos = System.nanoTime();
    sendCommand(Command.TIME);
    Stream.of(keys).forEach(key -> sendCommand(Command.GET, key));
    List<Object> replies = getMany(keys.length + 1);
    List<?> time = (List<?>) accepted(replies.get(0));
    long micros =
        SECONDS.toMicros(Long.parseLong(text(time.get(0)))) + Long.parseLong(text(time.get(1)));
    clock.observe(micros, askedAtNanos, System.nanoTime());
    return replies.stream().skip(1).map(RedisConnection::value).collect(Collectors.toList());
  }

  private static String value(Object reply) {
    if (reply instanceof JedisDataException
        && ((JedisDataException) reply).getMessage().startsWith(NOT_A_STRING)) {
      return NOT_A_STRING;
    }
    return reply == null ? null : text(accepted(reply));
  }

  static Object accepted(Object reply) {
    if (reply instanceof JedisDataException) {
      throw (JedisDataException) reply;
    }
    return reply;
  }

  static String text(Object bulk) {
    return new String((byte[]) bulk, UTF_8);
  }

  static boolean meansReplica(Throwable failure) {
    return failure instanceof JedisDataException
        && Stream.of(READ_ONLY, "MASTERDOWN").anyMatch(failure.getMessage()::startsWith);
  }

  /** The failure's cause, without the password of the server that it came from. */
  static String describe(Throwable failure, RedisAddress server) {
    Throwable cause = Objects.requireNonNullElse(failure.getCause(), failure);
    return server.redact(cause.getClass().getSimpleName() + ": " + cause.getMessage());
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

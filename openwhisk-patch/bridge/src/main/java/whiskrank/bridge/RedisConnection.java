package whiskrank.bridge;

import java.io.IOException;
import java.util.concurrent.atomic.AtomicBoolean;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.JedisSocketFactory;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** A Jedis connection that lives for one socket and that any thread may abort. */
final class RedisConnection extends Connection {
  private RedisConnection(JedisSocketFactory sockets, JedisClientConfig config) {
    super(sockets, config);
  }

  static RedisConnection open(RedisAddress address, int timeoutMs) {
    JedisClientConfig config =
        DefaultJedisClientConfig.builder()
            .timeoutMillis(timeoutMs)
            .user(address.user)
            .password(address.password)
            .database(address.database)
            .clientSetInfoConfig(ClientSetInfoConfig.DISABLED)
            .build();
    JedisSocketFactory sockets =
        new DefaultJedisSocketFactory(new HostAndPort(address.host, address.port), config);
    // Left alone, Jedis reopens a closed socket on the next command, and skips AUTH and SUBSCRIBE.
    AtomicBoolean used = new AtomicBoolean();
    return new RedisConnection(
        () -> {
          if (used.getAndSet(true)) {
            throw new JedisConnectionException("the connection is closed");
          }
          return sockets.createSocket();
        },
        config);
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
      forceDisconnect();
    } catch (IOException error) {
      throw new JedisConnectionException(error);
    }
  }
}

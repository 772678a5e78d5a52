package whiskrank.bridge;

import java.io.IOException;
import java.net.Socket;
import redis.clients.jedis.ClientSetInfoConfig;
import redis.clients.jedis.Connection;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.DefaultJedisSocketFactory;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.exceptions.JedisConnectionException;

/** A Jedis connection that lives for one socket and that any thread may abort. */
final class RedisConnection extends Connection {
  private final Socket socket;

  private RedisConnection(Socket socket, JedisClientConfig config) {
    // Left alone, Jedis reopens a closed socket on the next command, and skips AUTH and SUBSCRIBE.
    // Handed the same one again, it fails.
    super(() -> socket, config);
    this.socket = socket;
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
    HostAndPort server = new HostAndPort(address.host, address.port);
    return new RedisConnection(
        new DefaultJedisSocketFactory(server, config).createSocket(), config);
  }

  /** Any thread may ask, even while another is blocked reading. */
  boolean hasUnreadBytes() {
    try {
      return socket.getInputStream().available() > 0;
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
      forceDisconnect();
    } catch (IOException error) {
      throw new JedisConnectionException(error);
    }
  }
}

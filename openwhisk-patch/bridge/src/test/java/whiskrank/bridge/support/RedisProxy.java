package whiskrank.bridge.support;

import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import whiskrank.bridge.threads.Threads;

/** A loopback proxy that can go silent on a connection without closing it, or change its Redis. */
public final class RedisProxy implements AutoCloseable {
  private final ServerSocket listener = new ServerSocket(0, 8, InetAddress.getLoopbackAddress());
  private final List<Socket> sockets = new CopyOnWriteArrayList<>();
  private final AtomicInteger accepted = new AtomicInteger();
  private volatile int silenced = -1;
  private volatile int redisPort;

  public RedisProxy(int redisPort) throws IOException {
    this.redisPort = redisPort;
    Threads.daemon("proxy", this::accept).start();
  }

  public String url() {
    return "redis://127.0.0.1:" + listener.getLocalPort();
  }

  /** Connections are numbered from 0 as they come. */
  public void silence(int connection) {
    silenced = connection;
  }

  public void sendNewConnectionsTo(int port) {
    redisPort = port;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  private void accept() {
    try {
      while (true) {
        Socket client = listener.accept();
        Socket server = new Socket("127.0.0.1", redisPort);
        sockets.addAll(List.of(client, server));
        int number = accepted.getAndIncrement();
        Threads.daemon("proxy", () -> pump(number, client, server)).start();
        Threads.daemon("proxy", () -> pump(number, server, client)).start();
      }
    } catch (IOException closed) {
      // The test is over.
    }
  }

  private void pump(int number, Socket from, Socket to) {
    byte[] buffer = new byte[8192];
    try {
      InputStream input = from.getInputStream();
      for (int size = input.read(buffer);
          size >= 0 && number != silenced;
          size = input.read(buffer)) {
        to.getOutputStream().write(buffer, 0, size);
      }
    } catch (IOException closed) {
      // One side hung up.
    }
  }
}

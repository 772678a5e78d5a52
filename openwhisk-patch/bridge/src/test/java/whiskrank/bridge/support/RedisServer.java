package whiskrank.bridge.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.PATIENCE;
import static whiskrank.bridge.support.Fixtures.eventually;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import redis.clients.jedis.Jedis;

/** A throw-away redis-server on loopback, which keeps its port across restarts. */
public final class RedisServer {
  public final int port;

  private final Path folder;
  private Process process;

  public RedisServer(Path folder) throws IOException {
    this.folder = folder;
    this.port = Fixtures.freePort();
  }

  public String url() {
    return "redis://127.0.0.1:" + port;
  }

  public void start(String... options) throws IOException {
    List<String> command =
        new ArrayList<>(
            List.of("redis-server", "--bind", "127.0.0.1", "--port", "" + port, "--save", ""));
    command.addAll(List.of(options));
    launch(command, "ready to accept");
  }

  /** Runs it as a sentinel, with these lines in its configuration. */
  public void startSentinel(String... lines) throws IOException {
    Path file = folder.resolve("sentinel.conf");
    Files.writeString(file, "bind 127.0.0.1\nport " + port + "\n" + String.join("\n", lines));
    launch(List.of("redis-server", file.toString(), "--sentinel"), "+monitor");
  }

  private void launch(List<String> command, String readyText) throws IOException {
    Path log = folder.resolve("redis.log");
    process =
        new ProcessBuilder(command)
            .directory(folder.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile())
            .start();
    eventually(() -> assertThat(Files.readString(log)).containsIgnoringCase(readyText));
  }

  public boolean isRunning() {
    return process.isAlive();
  }

  public Jedis client() {
    return new Jedis("127.0.0.1", port, (int) PATIENCE.toMillis());
  }

  public void kill() throws InterruptedException {
    if (process != null) {
      assertThat(process.destroyForcibly().waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
    }
  }

  public void freeze() throws Exception {
    signal("STOP");
  }

  public void thaw() throws Exception {
    signal("CONT");
  }

  private void signal(String name) throws Exception {
    // The shell's own kill, because slim systems lack the program.
    Process kill = new ProcessBuilder("sh", "-c", "kill -" + name + " " + process.pid()).start();
    assertThat(kill.waitFor()).isZero();
  }
}

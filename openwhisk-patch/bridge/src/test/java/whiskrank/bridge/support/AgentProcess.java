package whiskrank.bridge.support;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.PATIENCE;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.awaitility.Awaitility;

/** The real agent, run from the repository's sources. */
public final class AgentProcess {
  private final Process process;
  private final Path log;
  private final int httpPort;

  public AgentProcess(String redisUrl, String policy, Path folder) throws IOException {
    assertThat(Fixtures.REPOSITORY.resolve("node_modules/tsx"))
        .as("run `npm ci` first, or leave these tests out with -DexcludedGroups=agent")
        .exists();
    httpPort = Fixtures.freePort();
    log = Files.createTempFile(folder, "agent", ".log");
    ProcessBuilder builder =
        new ProcessBuilder("node", "--import", "tsx", "cli/main.ts", "agent")
            .directory(Fixtures.REPOSITORY.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    Map<String, String> environment = builder.environment();
    environment.keySet().removeIf(name -> name.startsWith("WHISKRANK_"));
    environment.put("WHISKRANK_REDIS_URL", redisUrl);
    environment.put("WHISKRANK_POLICY", policy);
    environment.put("WHISKRANK_HTTP_PORT", Integer.toString(httpPort));
    process = builder.start();
  }

  public void awaitReady() {
    HttpClient client = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    HttpRequest ready =
        HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + httpPort + "/ready"))
            .timeout(PATIENCE)
            .build();
    Awaitility.await("the agent's /ready")
        .atMost(PATIENCE.multipliedBy(3))
        .failFast(() -> assertThat(process.isAlive()).as(Files.readString(log)).isTrue())
        .ignoreExceptionsInstanceOf(IOException.class)
        .until(
            () -> client.send(ready, HttpResponse.BodyHandlers.discarding()).statusCode() == 200);
  }

  /** Sends SIGTERM, which must be enough. */
  public void stop() throws InterruptedException {
    process.destroy();
    boolean stopped = process.waitFor(PATIENCE.toSeconds(), SECONDS);
    process.destroyForcibly();
    assertThat(stopped).as("the agent stops on SIGTERM").isTrue();
  }

  public void kill() throws InterruptedException {
    assertThat(process.destroyForcibly().waitFor(PATIENCE.toSeconds(), SECONDS)).isTrue();
  }
}

package whiskrank.standin;

import static java.nio.file.StandardOpenOption.APPEND;
import static java.nio.file.StandardOpenOption.CREATE;

import com.google.gson.Gson;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;

/**
 * Stands in for Kafka: a line for each message, with its topic and the fields of OpenWhisk's own
 * that the suite and the agent read. Nothing is buffered, so a kill loses no line.
 */
final class Journal {
  private final Gson gson = new Gson();
  private final Path path;

  Journal(Path path) {
    this.path = path;
  }

  void dispatched(MadeUpInvokers.Run run, int invoker) {
    append(
        "invoker" + invoker,
        Map.of("activationId", run.callId, "content", Map.of("serial", run.serial)));
  }

  void finished(MadeUpInvokers.Run run, int invoker, long waitMs) {
    Map<String, Object> body =
        Map.ofEntries(
            Map.entry("name", run.action),
            Map.entry("activationId", run.callId),
            Map.entry("statusCode", 0),
            Map.entry("duration", run.runMs),
            Map.entry("waitTime", waitMs),
            Map.entry("initTime", 0));
    append(
        "events", Map.of("eventType", "Activation", "source", "invoker" + invoker, "body", body));
  }

  private void append(String topic, Map<String, Object> message) {
    String line = gson.toJson(Map.of("topic", topic, "message", message)) + "\n";
    try {
      Files.writeString(path, line, CREATE, APPEND);
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }
}

package whiskrank.bridge;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.util.Collection;
import java.util.List;

/** A message to the agent; see docs/formats.md. It becomes JSON on the sender's thread. */
final class Event {
  static final int PROTOCOL_VERSION = 1;

  private interface Fields {
    void writeTo(JsonWriter json) throws IOException;
  }

  private final String type;
  private final Fields fields;

  /** Null unless the event asks for an answer. */
  private final Question question;

  private Event(String type, Question question, Fields fields) {
    this.type = type;
    this.question = question;
    this.fields = fields;
  }

  static Event arrived(Question question, int answerWithinMs) {
    return new Event(
        "arrived",
        question,
        json -> {
          writeCall(json, question.call);
          json.name("answerWithinMs").value(answerWithinMs);
          json.name("holdWithinMs").value(question.holdWithinMs);
        });
  }

  /** Tells of a call that does not wait, so it is never obsolete. */
  static Event arrivedInShadow(Call call, int answerWithinMs) {
    return new Event(
        "arrived",
        null,
        json -> {
          writeCall(json, call);
          json.name("answerWithinMs").value(answerWithinMs);
          json.name("holdWithinMs").value(0);
          json.name("shadow").value(true);
        });
  }

  /** The fallback is null if the agent chose the invoker. */
  static Event placed(Placement placement, Fallback fallback) {
    return new Event(
        "placed",
        null,
        json -> {
          writeCall(json, placement.call);
          json.name("invoker").value(placement.invoker);
          json.name("fallback").value(fallback == null ? null : fallback.label());
          json.name("waitedMs")
              .value(NANOSECONDS.toMillis(placement.placedAtNanos - placement.call.arrivedAtNanos));
          writeExperiment(json, placement.call);
        });
  }

  static Event completed(Placement placement, Outcome outcome) {
    String label = outcome.label;
    return new Event(
        "completed",
        null,
        json -> {
          json.name("callId").value(placement.call.id);
          json.name("invoker").value(placement.invoker);
          json.name("outcome").value(label);
        });
  }

  static Event invokers(List<Invoker> invokers) {
    return new Event("invokers", null, json -> writeInvokers(json, invokers));
  }

  static Event invokerChanges(List<Invoker> changed) {
    return new Event("invoker-changes", null, json -> writeInvokers(json, changed));
  }

  static Event snapshot(List<Invoker> invokers, List<Placement> inFlight, long nowNanos) {
    return new Event(
        "snapshot",
        null,
        json -> {
          writeInvokers(json, invokers);
          json.name("inFlight").beginArray();
          for (Placement placement : inFlight) {
            json.beginObject();
            writeCall(json, placement.call);
            json.name("invoker").value(placement.invoker);
            json.name("ageMs").value(NANOSECONDS.toMillis(nowNanos - placement.placedAtNanos));
            json.endObject();
          }
          json.endArray();
        });
  }

  /** A question about a call that is already decided would only mislead the agent. */
  boolean isObsolete() {
    return question != null && question.decision.isDone();
  }

  void markSent() {
    if (question != null) {
      question.markSent();
    }
  }

  String toJson(String controller, long epoch, long seq) {
    StringWriter text = new StringWriter(512);
    try (JsonWriter json = new JsonWriter(text)) {
      json.beginObject();
      json.name("v").value(PROTOCOL_VERSION);
      json.name("type").value(type);
      json.name("controller").value(controller);
      json.name("epoch").value(epoch);
      json.name("seq").value(seq);
      fields.writeTo(json);
      json.endObject();
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
    return text.toString();
  }

  private static void writeCall(JsonWriter json, Call call) throws IOException {
    Action action = call.action;
    json.name("callId").value(call.id);
    json.name("action").beginObject();
    json.name("name").value(action.name);
    json.name("revision").value(action.revision);
    json.name("caller").value(action.caller);
    json.name("memoryMb").value(action.memoryMb);
    json.name("timeoutMs").value(action.timeoutMs);
    json.name("maxConcurrent").value(action.maxConcurrent);
    json.name("blackbox").value(action.blackbox);
    if (!action.wishes.isEmpty()) {
      writeWishes(json.name("wishes"), action.wishes);
    }
    json.endObject();
    if (call.lineage != null) {
      writeLineage(json.name("lineage"), call.lineage);
    }
  }

  private static void writeLineage(JsonWriter json, Lineage lineage) throws IOException {
    json.beginObject().name("transaction").value(lineage.transaction);
    if (lineage.parent != null) {
      json.name("parent").value(lineage.parent);
    }
    if (lineage.cause != null) {
      json.name("cause").value(lineage.cause);
    }
    json.endObject();
  }

  private static void writeWishes(JsonWriter json, Wishes wishes) throws IOException {
    json.beginObject();
    if (wishes.deadlineMs != null) {
      json.name("deadlineMs").value(wishes.deadlineMs);
    }
    if (wishes.deadlineFactor != null) {
      json.name("deadlineFactor").value(wishes.deadlineFactor);
    }
    if (wishes.dataZone != null) {
      json.name("dataZone").value(wishes.dataZone);
    }
    writeUnlessEmpty(json, "requires", wishes.requires);
    writeUnlessEmpty(json, "prefers", wishes.prefers);
    writeUnlessEmpty(json, "ignored", wishes.ignored);
    json.endObject();
  }

  private static void writeUnlessEmpty(JsonWriter json, String name, Collection<String> texts)
      throws IOException {
    if (!texts.isEmpty()) {
      json.name(name).beginArray();
      for (String text : texts) {
        json.value(text);
      }
      json.endArray();
    }
  }

  private static void writeExperiment(JsonWriter json, Call call) throws IOException {
    if (call.experiment != null) {
      json.name("experiment").beginObject();
      json.name("sinceMs").value(call.experiment.sinceMs);
      json.name("windowMs").value(call.experiment.windowMs);
      json.name("window").value(call.experiment.windowAt(call.arrivedAtRedisMs));
      json.endObject();
    }
  }

  private static void writeInvokers(JsonWriter json, List<Invoker> invokers) throws IOException {
    json.name("invokers").beginArray();
    for (Invoker invoker : invokers) {
      json.beginObject();
      json.name("id").value(invoker.id);
      json.name("status").value(invoker.status);
      json.name("memoryMb").value(invoker.memoryMb);
      json.name("managed").value(invoker.managed);
      json.name("blackbox").value(invoker.blackbox);
      writeUnlessEmpty(json, "tags", invoker.tags);
      if (invoker.silent) {
        json.name("silent").value(true);
      }
      json.endObject();
    }
    json.endArray();
  }
}

package whiskrank.bridge.protocol;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.util.List;
import whiskrank.bridge.telemetry.Fallback;

/** A message to the agent; see docs/formats.md. It becomes JSON on the sender's thread. */
public final class Event {
  public static final int PROTOCOL_VERSION = 1;

  private final String type;
  private final Json.Fields fields;

  private Event(String type, Json.Fields fields) {
    this.type = type;
    this.fields = fields;
  }

  public static Event arrived(Call call, int answerWithinMs, int holdWithinMs) {
    return new Event(
        "arrived",
        json -> {
          writeCall(json, call);
          json.name("answerWithinMs").value(answerWithinMs);
          json.name("holdWithinMs").value(holdWithinMs);
        });
  }

  /** Reports a call in shadow mode, where the controller does not wait for the answer. */
  public static Event arrivedInShadow(Call call, int answerWithinMs) {
    return new Event(
        "arrived",
        json -> {
          writeCall(json, call);
          json.name("answerWithinMs").value(answerWithinMs);
          json.name("holdWithinMs").value(0);
          json.name("shadow").value(true);
        });
  }

  /** The fallback is null if the agent chose the invoker. */
  public static Event placed(Placement placement, Fallback fallback) {
    return new Event(
        "placed",
        json -> {
          writeCall(json, placement.call);
          json.name("invoker").value(placement.invoker);
          json.name("fallback").value(fallback == null ? null : fallback.label());
          json.name("waitedMs")
              .value(NANOSECONDS.toMillis(placement.placedAtNanos - placement.call.arrivedAtNanos));
          writeExperiment(json, placement.call);
          if (placement.call.isStanding) {
            json.name("standing").value(true);
          }
        });
  }

  public static Event completed(Placement placement, Outcome outcome) {
    String label = outcome.label;
    return new Event(
        "completed",
        json -> {
          json.name("callId").value(placement.call.id);
          json.name("invoker").value(placement.invoker);
          json.name("outcome").value(label);
        });
  }

  public static Event invokers(List<Invoker> invokers) {
    return new Event("invokers", json -> writeInvokers(json, invokers));
  }

  public static Event invokerChanges(List<Invoker> changed) {
    return new Event("invoker-changes", json -> writeInvokers(json, changed));
  }

  public static Event snapshot(List<Invoker> invokers, List<Placement> inFlight, long nowNanos) {
    return new Event(
        "snapshot",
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

  public String toJson(String controller, long epoch, long seq) {
    return toJson(controller, epoch, seq, 0);
  }

  /** For an event that has been queued for so long. */
  public String toJson(String controller, long epoch, long seq, long lateMs) {
    return Json.text(
        json -> {
          json.name("v").value(PROTOCOL_VERSION);
          json.name("type").value(type);
          json.name("controller").value(controller);
          json.name("epoch").value(epoch);
          json.name("seq").value(seq);
          fields.writeTo(json);
          if (lateMs > 0) {
            json.name("lateMs").value(lateMs);
          }
        });
  }

  private static void writeCall(JsonWriter json, Call call) throws IOException {
    json.name("callId").value(call.id);
    call.action.writeTo(json.name("action"));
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
      Json.writeUnlessEmpty(json, "tags", invoker.tags);
      if (invoker.silent) {
        json.name("silent").value(true);
      }
      if (invoker.drain != null) {
        json.name("drain").value(invoker.drain.label());
      }
      json.endObject();
    }
    json.endArray();
  }
}

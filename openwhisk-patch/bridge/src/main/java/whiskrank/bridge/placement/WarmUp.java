package whiskrank.bridge.placement;

import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledExecutorService;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.AgentMessage;
import whiskrank.bridge.protocol.Call;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Lineage;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.protocol.Rollout;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;

/**
 * Plays calls through a private copy of the decision path. On a busy host, loading its classes and
 * linking its lambdas would otherwise cost the first real calls their deadline. Nothing reaches
 * Redis; the first snapshot and the watchdog's pings warm the sockets.
 */
public final class WarmUp {
  /** Enough for a JVM to start compiling the path. */
  private static final int CALLS = 300;

  private WarmUp() {}

  public static void run(Settings settings, ScheduledExecutorService timer)
      throws InterruptedException {
    Counters counters = new Counters();
    Outbox outbox = new Outbox(settings.maxQueuedEvents, counters);
    Questions questions = new Questions(settings, outbox, counters, timer);
    Action action = new Action("warm/up", "1", "warm", 256, 60_000, 1, false);
    questions.rollOut(new Rollout(Rollout.Mode.ON, null, null));
    outbox.open();
    outbox.invokersChanged(List.of(new Invoker(0, "up", 2048, true, true)));
    questions.connected(Runnable::run);

    for (int index = 0; index < CALLS; index++) {
      Call call = new Call(Integer.toString(index), action, new Lineage("a", "b", "c"));
      CompletableFuture<Decision> decision = questions.ask(call, id -> true, id -> true);
      decision.thenAccept(verdict -> questions.placed(verdict, 0));
      for (Outbox.Entry entry : outbox.take(1)) {
        entry.toJson("0", 0);
        entry.markSent();
      }
      if (index % 2 == 0) {
        questions.receive(answer(call, true));
      }
      questions.receive(answer(call, false));
      questions.completed(call.id, Outcome.OK);
    }
  }

  private static AgentMessage answer(Call call, boolean hold) {
    String start = "{\"v\":1,\"type\":\"answer\",\"callId\":\"" + call.id + "\",\"ranked\":[0,1]";
    return AgentMessage.parse(start + (hold ? ",\"hold\":true}" : "}"));
  }
}

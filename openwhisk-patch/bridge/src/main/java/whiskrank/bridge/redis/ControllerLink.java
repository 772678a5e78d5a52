package whiskrank.bridge.redis;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import whiskrank.bridge.placement.Inbox;
import whiskrank.bridge.placement.Outbox;
import whiskrank.bridge.placement.Questions;
import whiskrank.bridge.protocol.AgentMessage;
import whiskrank.bridge.settings.Settings;
import whiskrank.bridge.telemetry.Counters;
import whiskrank.bridge.telemetry.Log;
import whiskrank.bridge.telemetry.Occurrence;
import whiskrank.bridge.threads.Threads;

/** A controller's link. It sends the outbox, and gives {@link ControlPoller} a connection. */
public final class ControllerLink extends RedisLink {
  private final String controller;
  private final Outbox outbox;
  private final Questions questions;
  private final Consumer<AgentMessage> onMessage;
  private final ControlPoller poller;
  private final Counters counters;

  public ControllerLink(
      Settings settings,
      String controller,
      Outbox outbox,
      Questions questions,
      Consumer<AgentMessage> onMessage,
      ControlPoller poller,
      Counters counters,
      Log log) {
    super(settings, "answers:" + controller, log, "OpenWhisk's own algorithm places calls");
    this.controller = controller;
    this.outbox = outbox;
    this.questions = questions;
    this.onMessage = onMessage;
    this.poller = poller;
    this.counters = counters;
  }

  @Override
  void receive(String text) {
    onMessage.accept(AgentMessage.parse(text));
  }

  /** The stream is trimmed, the roll-out read and the report written before the first event. */
  @Override
  Step begin(RedisSession session, Inbox inbox) throws IOException, InterruptedException {
    RedisConnection control = session.open();
    control.requirePrimary();
    StreamTrimmer trimmer = new StreamTrimmer(settings, poller::cannotTrim);
    trimmer.begin(session.events);
    poller.begin(control);
    Threads.daemon("control", () -> poll(session, control)).start();
    outbox.open();
    // Ask nothing until the snapshot is in: a full or read-only Redis still accepts connections.
    sendDue(session, trimmer);
    questions.connected(inbox);
    return () -> sendDue(session, trimmer);
  }

  @Override
  void wake() {
    outbox.wake();
  }

  @Override
  void ended(boolean isClosed) {
    if (questions.isConnected() && !isClosed) {
      counters.increment(Occurrence.CONNECTION_LOSS);
    }
    outbox.close();
    questions.disconnected();
  }

  @Override
  void guard(Runnable step) {
    counters.guard(step);
  }

  private void poll(RedisSession session, RedisConnection control) {
    try {
      poller.poll(control);
    } catch (Throwable error) {
      session.fail(error);
    }
  }

  private void sendDue(RedisSession session, StreamTrimmer trimmer) throws InterruptedException {
    List<Outbox.Entry> batch = outbox.take(watchPeriodMs());
    if (batch.isEmpty()) {
      session.keepAlive();
      return;
    }
    try {
      List<String> texts = new ArrayList<>(batch.size());
      batch.forEach(entry -> texts.add(entry.toJson(controller, epoch)));
      long bytes = session.append(texts, () -> batch.forEach(Outbox.Entry::markSent));
      trimmer.wrote(session.events, bytes);
    } catch (RuntimeException error) {
      counters.add(Occurrence.DROPPED_EVENT, batch.size());
      throw error;
    }
  }
}

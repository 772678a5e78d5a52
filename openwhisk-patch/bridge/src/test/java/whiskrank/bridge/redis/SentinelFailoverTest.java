package whiskrank.bridge.redis;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.answer;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.settings;
import static whiskrank.bridge.support.Fixtures.verdict;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.ScheduledExecutorService;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.XReadParams;
import redis.clients.jedis.resps.StreamEntry;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.RedisServer;
import whiskrank.bridge.support.SentinelGroup;
import whiskrank.bridge.threads.Threads;

/** Both plugins through a real failover, with a frozen first sentinel. The successor is redis. */
class SentinelFailoverTest extends BridgeHarness {
  /** The played agent of each server names one invoker, which shows where an answer came from. */
  private static final int BY_OLD_PRIMARY = 1;

  private static final int BY_NEW_PRIMARY = 2;
  private static final int BY_FALLBACK = 0;

  private final ScheduledExecutorService load = Threads.timer("load");
  private final List<CompletionStage<Decision>> calls = new CopyOnWriteArrayList<>();
  private final Set<Integer> chosen = ConcurrentHashMap.newKeySet();
  private SentinelGroup group;
  private InvokerLink invoker;

  @BeforeEach
  void startUnderLoad() throws Exception {
    group = new SentinelGroup(folder, redis);
    group.start();
    group.sentinels.get(0).freeze();
    Threads.daemon("old-agent", () -> playAgent(group.primary, BY_OLD_PRIMARY)).start();
    Threads.daemon("new-agent", () -> playAgent(redis, BY_NEW_PRIMARY)).start();
    startBridge(group.url());
    invoker =
        new InvokerLink(settings("redis-url=\"" + group.url() + "\""), 7, any -> {}, telemetry);
    invoker.start();
    load.scheduleWithFixedDelay(this::call, 0, 5, MILLISECONDS);
    eventually(() -> assertThat(chosen).contains(BY_OLD_PRIMARY));
    eventually(() -> assertThat(invoker.confirmations()).isPositive());
  }

  @AfterEach
  void stop() throws InterruptedException {
    load.shutdownNow();
    if (invoker != null) {
      invoker.close();
    }
    group.kill();
  }

  /** That primary goes on serving, so only the sentinels can tell that it has been replaced. */
  @Test
  void losesNoCallWhenThePrimaryIsCutOff() {
    bridge.placed(verdict(ask("running")), BY_OLD_PRIMARY);
    group.cutOffPrimary();
    group.awaitFailover();

    eventually(() -> assertThat(chosen).contains(BY_NEW_PRIMARY));
    load.shutdown();
    assertThat(calls).allSatisfy(call -> assertThat(verdict(call)).isNotNull());
    List<JsonObject> snapshots = events("snapshot");
    assertThat(values(snapshots.get(snapshots.size() - 1).getAsJsonArray("inFlight"), "callId"))
        .contains("running");
    try (Jedis client = redis.client()) {
      String channel = "whiskrank:commands:7";
      eventually(() -> assertThat(client.pubsubNumSub(channel)).containsEntry(channel, 1L));
    }
    assertThat(telemetry.lines).noneMatch(line -> line.contains("s3cret"));
  }

  private void call() {
    String callId = "call-" + calls.size();
    calls.add(
        ask(callId)
            .whenComplete(
                (decision, never) -> {
                  int invokerId = decision.invoker().orElse(BY_FALLBACK);
                  chosen.add(invokerId);
                  bridge.placed(decision, invokerId);
                  bridge.completed(callId, Outcome.OK);
                }));
  }

  private static void playAgent(RedisServer server, int invokerId) {
    while (server.isRunning()) {
      try (Jedis client = SentinelGroup.clientOf(server)) {
        answerQuestions(client, invokerId);
      } catch (JedisException closed) {
        // A promotion closes the server's connections, and the agent must then come back.
      }
    }
  }

  private static void answerQuestions(Jedis client, int invokerId) {
    XReadParams waiting = XReadParams.xReadParams().block(0);
    StreamEntryID lastId = new StreamEntryID();
    while (true) {
      var streams = client.xread(waiting, Map.of("whiskrank:events", lastId));
      for (StreamEntry entry : streams.get(0).getValue()) {
        lastId = entry.getID();
        JsonObject event = JsonParser.parseString(entry.getFields().get("json")).getAsJsonObject();
        if (event.get("type").getAsString().equals("arrived")) {
          String callId = event.get("callId").getAsString();
          client.publish("whiskrank:answers:0", answer(callId, invokerId));
        }
      }
    }
  }
}

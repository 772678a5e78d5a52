package whiskrank.bridge;

import static java.util.stream.Collectors.toList;
import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.verdict;

import java.io.IOException;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.support.AgentProcess;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.telemetry.Fallback;
import whiskrank.bridge.telemetry.Occurrence;

/** The bridge, a real Redis and the real agent. */
@Tag("agent")
class RealAgentTest extends BridgeHarness {
  private final AtomicInteger calls = new AtomicInteger();
  private AgentProcess agent;

  @AfterEach
  void killAgent() throws InterruptedException {
    if (agent != null) {
      agent.kill();
    }
  }

  @Test
  void roundRobinTakesTurnsAmongTheUsableInvokers() throws Exception {
    connect();
    announce("up", "down", "up", "up");
    startAgent("round-robin");

    List<Integer> chosen = IntStream.range(0, 6).mapToObj(any -> runCall()).collect(toList());
    assertThat(chosen.subList(0, 3))
        .containsExactlyInAnyOrder(0, 2, 3)
        .isEqualTo(chosen.subList(3, 6));
  }

  @Test
  void hashingProbesAsOpenWhiskDoesAndRemembersCallsAcrossARestart() throws Exception {
    connect();
    announce("up", "up", "up", "up", "up", "up", "up", "up", "up");
    startAgent("hashing");

    // OpenWhisk probes 1, 8, 6 for guest/hello among nine invokers, and each holds two calls.
    assertThat(List.of(startCall("a"), startCall("b"), startCall("c"))).containsExactly(1, 1, 8);
    agent.stop();
    bridge.completed("a", Outcome.OK);
    startAgent("hashing");
    assertThat(List.of(startCall("d"), startCall("e"), startCall("f"))).containsExactly(1, 8, 6);
  }

  @Test
  void theModelDecidesEveryCallOfABurst() throws Exception {
    connect();
    announce("up", "up", "unhealthy", "up");
    startAgent("whiskrank");

    List<CompletionStage<Decision>> burst =
        IntStream.range(0, 200).mapToObj(index -> ask("c" + index)).collect(toList());
    assertThat(burst)
        .allSatisfy(decision -> assertThat(verdict(decision).invoker().orElse(-1)).isIn(0, 1, 3));
  }

  @Test
  void hikuHoldKeepsACallForABusyContainerAndReleasesItThere() throws Exception {
    connect("max-hold-ms=30000");
    announce("up", "up");
    startAgent("hiku-hold");
    // With no timing records, the agent learns the start-up from a cold call and the run time from
    // a warm one.
    int invoker = runCallFor(5000);
    assertThat(runCallFor(1000)).isEqualTo(invoker);
    assertThat(startCall("busy")).isEqualTo(invoker);
    Thread.sleep(800);

    CompletionStage<Decision> held = ask("held");
    eventually(() -> assertThat(bridge.total(Occurrence.HOLD)).isOne());
    assertThat(held).isNotDone();
    bridge.completed("busy", Outcome.OK);
    assertThat(verdict(held).invoker()).hasValue(invoker);
  }

  @Test
  void callsFallBackWhileTheAgentIsDeadAndReturnToItsSuccessor() throws Exception {
    connect("timeout-ms=500", "breaker-timeouts=1", "breaker-probe-ms=200");
    announce("up", "up");
    startAgent("round-robin");
    awaitAgentInCharge();

    agent.kill();
    assertThat(verdict(ask("lost")).fallback()).hasValue(Fallback.TIMEOUT);
    startAgent("round-robin");
    awaitAgentInCharge();
  }

  @Test
  void bothSidesRecoverFromARedisThatLostEverything() throws Exception {
    connect("timeout-ms=500");
    announce("down", "up");
    startAgent("round-robin");
    awaitAgentInCharge();

    redis.kill();
    awaitConnected(false);
    announce("up", "down");
    redis.start();
    assertThat(awaitAgentInCharge()).isZero();
  }

  private void startAgent(String policy) throws IOException {
    agent = new AgentProcess(redis.url(), policy, folder);
    agent.awaitReady();
  }

  private void announce(String... statuses) {
    bridge.invokersChanged(
        IntStream.range(0, statuses.length)
            .mapToObj(id -> new Invoker(id, statuses[id], 512, true, true))
            .collect(toList()));
  }

  private int startCall(String callId) {
    Decision decision = verdict(ask(callId));
    assertThat(decision.fallback()).isEmpty();
    bridge.placed(decision, decision.invoker().getAsInt());
    return decision.invoker().getAsInt();
  }

  private int runCall() {
    String callId = "call" + calls.incrementAndGet();
    int invoker = startCall(callId);
    bridge.completed(callId, Outcome.OK);
    return invoker;
  }

  private int runCallFor(long durationMs) throws InterruptedException {
    String callId = "call" + calls.incrementAndGet();
    int invoker = startCall(callId);
    Thread.sleep(durationMs);
    bridge.completed(callId, Outcome.OK);
    return invoker;
  }

  /** Returns the first invoker that the agent chooses. */
  private int awaitAgentInCharge() {
    AtomicInteger invoker = new AtomicInteger();
    eventually(() -> invoker.set(runCall()));
    return invoker.get();
  }
}

package whiskrank.bridge;

import static java.util.concurrent.TimeUnit.MICROSECONDS;
import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static java.util.stream.Collectors.toList;
import static whiskrank.bridge.support.Fixtures.PATIENCE;

import com.google.gson.JsonObject;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.Jedis;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Invoker;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.support.AgentProcess;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.Fixtures;

/**
 * Times decisions through the bridge, a real Redis and the real agent; see docs/results.md. Its
 * name keeps it out of the tests.
 */
class RoundTripBenchmark extends BridgeHarness {
  private static final int CALLS_PER_SECOND = 1000;
  private static final int SECONDS_MEASURED = Integer.getInteger("seconds", 20);
  private static final int SECONDS_WARMING = Integer.getInteger("warmUpSeconds", 20);
  private static final int INVOKERS = Integer.getInteger("invokers", 10);
  private static final String POLICY = System.getProperty("policy", "whiskrank");
  private static final int ACTIONS = 20;
  private static final int PING_PERIOD_MS = 10;

  /** Out of step with the arrivals, so that a completion does not travel with one by design. */
  private static final long RUN_TIME_MICROS = 20_500;

  /** A fallback ranks behind every answer, however prompt it was. */
  private static final long FAILED = Long.MAX_VALUE;

  private final ScheduledExecutorService invokers = Executors.newSingleThreadScheduledExecutor();
  private final ScheduledExecutorService pinger = Executors.newSingleThreadScheduledExecutor();

  @Test
  @Timeout(3600)
  void measure() throws Exception {
    connect("timeout-ms=" + Fixtures.settings().timeoutMs);
    bridge.invokersChanged(
        IntStream.range(0, INVOKERS)
            .mapToObj(id -> new Invoker(id, "up", 8192, true, true))
            .collect(toList()));
    AgentProcess agent = new AgentProcess(redis.url(), POLICY, folder);
    try (Jedis client = redis.client()) {
      agent.awaitReady();
      run("warm", SECONDS_WARMING, client);
      System.out.println(run("call", SECONDS_MEASURED, client));
    } finally {
      invokers.shutdownNow();
      pinger.shutdownNow();
      agent.kill();
    }
  }

  /** Open-loop: a call starts when it is due, whatever became of the ones before it. */
  private JsonObject run(String idPrefix, int seconds, Jedis client) throws Exception {
    int calls = seconds * CALLS_PER_SECOND;
    long[] fromAskNanos = new long[calls];
    long[] fromDueNanos = new long[calls];
    Map<String, Integer> failures = new ConcurrentHashMap<>();
    CountDownLatch undecided = new CountDownLatch(calls);
    List<Long> pingNanos = new ArrayList<>();
    Future<?> pings =
        pinger.scheduleWithFixedDelay(
            () -> pingNanos.add(ping(client)), 0, PING_PERIOD_MS, MILLISECONDS);
    Map<String, Long> cpuBeforeNanos = cpuNanosByThread();

    long startNanos = System.nanoTime();
    for (int call = 0; call < calls; call++) {
      int index = call;
      String id = idPrefix + index;
      Action action = new Action("bench/a" + index % ACTIONS, "1", "bench", 256, 60_000, 1, false);
      long dueAtNanos = startNanos + SECONDS.toNanos(index) / CALLS_PER_SECOND;
      while (dueAtNanos - System.nanoTime() > 0) {
        LockSupport.parkNanos(dueAtNanos - System.nanoTime());
      }
      long askedAtNanos = System.nanoTime();
      bridge
          .decide(id, () -> action, invoker -> true)
          .thenAccept(
              decision -> {
                long nowNanos = System.nanoTime();
                boolean failed = decision.fallback().isPresent();
                fromAskNanos[index] = failed ? FAILED : nowNanos - askedAtNanos;
                fromDueNanos[index] = failed ? FAILED : nowNanos - dueAtNanos;
                decision.fallback().ifPresent(why -> failures.merge(why.label(), 1, Integer::sum));
                bridge.placed(decision, decision.invoker().orElse(index % INVOKERS));
                invokers.schedule(
                    () -> bridge.completed(id, Outcome.OK), RUN_TIME_MICROS, MICROSECONDS);
                undecided.countDown();
              });
    }
    if (!undecided.await(PATIENCE.toSeconds(), SECONDS)) {
      throw new IllegalStateException(undecided.getCount() + " calls were never decided");
    }
    pings.cancel(false);
    long[] pingsSeen =
        pinger.submit(() -> pingNanos.stream().mapToLong(Long::longValue).toArray()).get();

    JsonObject result = new JsonObject();
    result.addProperty("policy", POLICY);
    result.addProperty("invokers", INVOKERS);
    result.addProperty("calls", calls);
    result.addProperty("medianMs", quantileMs(fromAskNanos, 0.5));
    result.addProperty("p99Ms", quantileMs(fromAskNanos, 0.99));
    result.addProperty("p99FromDueMs", quantileMs(fromDueNanos, 0.99));
    result.addProperty("pingMedianMs", quantileMs(pingsSeen, 0.5));
    result.addProperty("failures", failures.values().stream().mapToInt(count -> count).sum());
    JsonObject reasons = new JsonObject();
    failures.forEach(reasons::addProperty);
    result.add("failuresByReason", reasons);
    JsonObject cpu = new JsonObject();
    cpuNanosByThread()
        .forEach(
            (name, nanos) ->
                cpu.addProperty(
                    name,
                    (nanos - cpuBeforeNanos.getOrDefault(name, 0L)) / 1000 / Math.max(1, calls)));
    result.add("cpuMicrosPerCall", cpu);
    return result;
  }

  private static long ping(Jedis client) {
    long startNanos = System.nanoTime();
    client.ping();
    return System.nanoTime() - startNanos;
  }

  /** Null if the quantile falls among the failures. */
  private static Double quantileMs(long[] nanos, double quantile) {
    Arrays.sort(nanos);
    long value = nanos.length == 0 ? FAILED : nanos[(int) Math.ceil(quantile * nanos.length) - 1];
    return value == FAILED ? null : Double.valueOf(value / 1000 / 1000.0);
  }

  private static Map<String, Long> cpuNanosByThread() {
    Map<String, Long> cpu = new TreeMap<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (thread.getName().startsWith("whiskrank-")) {
        long nanos = ManagementFactory.getThreadMXBean().getThreadCpuTime(thread.getId());
        cpu.put(thread.getName(), nanos);
      }
    }
    return cpu;
  }
}

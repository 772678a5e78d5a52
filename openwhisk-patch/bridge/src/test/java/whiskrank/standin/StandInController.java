package whiskrank.standin;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import com.typesafe.config.ConfigFactory;
import java.io.IOException;
import java.io.InputStreamReader;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReadWriteLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import whiskrank.bridge.Bridge;
import whiskrank.bridge.peers.Installation;
import whiskrank.bridge.placement.Decision;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Outcome;
import whiskrank.bridge.settings.Settings;

/**
 * The controller of the fault suite in test/faults: the real bridge, used as the adapter uses it,
 * behind the few routes of OpenWhisk that the suite calls.
 */
public final class StandInController {
  private static final String ACTIONS_PATH = "/api/v1/namespaces/_/actions/";
  private static final int ACTION_TIMEOUT_MS = 60_000;
  private static final int DRAIN_TIMEOUT_SECONDS = 5;

  private final Bridge bridge;
  private final MadeUpInvokers invokers;

  /** Each call has a share from its arrival to its reply, and the shutdown takes the whole. */
  private final ReadWriteLock open = new ReentrantReadWriteLock();

  private StandInController(Bridge bridge, MadeUpInvokers invokers) {
    this.bridge = bridge;
    this.invokers = invokers;
  }

  /** Takes a port, the journal's path, the number of invokers and the memory of each in MB. */
  public static void main(String[] args) throws IOException, InterruptedException {
    MadeUpInvokers invokers =
        new MadeUpInvokers(
            Integer.parseInt(args[2]), Integer.parseInt(args[3]), new Journal(Path.of(args[1])));
    Metrics metrics = new Metrics();
    // The journal stands in for the cluster's Kafka.
    Installation installation = new Installation("none", "none", null, null, () -> args[1]);
    Bridge bridge = Bridge.start(Settings.from(ConfigFactory.load()), "0", installation, metrics);
    bridge.invokersChanged(invokers.list());
    StandInController controller = new StandInController(bridge, invokers);
    Runtime.getRuntime().addShutdownHook(new Thread(controller::drain));

    InetAddress loopback = InetAddress.getLoopbackAddress();
    HttpServer server =
        HttpServer.create(new InetSocketAddress(loopback, Integer.parseInt(args[0])), 0);
    server.setExecutor(Executors.newCachedThreadPool());
    server.createContext(ACTIONS_PATH, controller::invoke);
    server.createContext("/metrics", get -> reply(get, 200, metrics.text(invokers)));
    server.createContext("/invokers/healthy/count", get -> reply(get, 200, args[2]));
    server.start();
  }

  /** The parameters say what the action needs, since none is stored. */
  private void invoke(HttpExchange exchange) throws IOException {
    JsonObject parameters =
        JsonParser.parseReader(new InputStreamReader(exchange.getRequestBody(), UTF_8))
            .getAsJsonObject();
    String name = "guest/" + exchange.getRequestURI().getPath().substring(ACTIONS_PATH.length());
    MadeUpInvokers.Run run =
        new MadeUpInvokers.Run(UUID.randomUUID().toString().replace("-", ""), name, parameters);
    Lock share = open.readLock();
    share.lock();
    try {
      place(run);
      reply(exchange, 202, "{\"activationId\":\"" + run.callId + "\"}");
    } finally {
      share.unlock();
    }
  }

  private void place(MadeUpInvokers.Run run) {
    Action action = new Action(run.action, "1", "guest", run.memoryMb, ACTION_TIMEOUT_MS, 1, false);
    Decision decision =
        bridge.decide(run.callId, () -> action, invokers::exists).toCompletableFuture().join();
    int invoker = decision.invoker().orElseGet(invokers::leastReserved);
    bridge.placed(decision, invoker);
    invokers.dispatch(run, invoker, () -> bridge.completed(run.callId, Outcome.OK));
  }

  private void drain() {
    bridge.close();
    try {
      open.writeLock().tryLock(DRAIN_TIMEOUT_SECONDS, TimeUnit.SECONDS);
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private static void reply(HttpExchange exchange, int status, Object body) throws IOException {
    byte[] bytes = body.toString().getBytes(UTF_8);
    exchange.sendResponseHeaders(status, bytes.length);
    exchange.getResponseBody().write(bytes);
    exchange.close();
  }
}

package whiskrank.bridge.redis;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.support.Fixtures.eventually;
import static whiskrank.bridge.support.Fixtures.settings;

import com.google.gson.JsonObject;
import java.nio.file.Files;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.Jedis;
import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolChange;
import whiskrank.bridge.protocol.PoolCommand;
import whiskrank.bridge.support.BridgeHarness;
import whiskrank.bridge.support.Fixtures;
import whiskrank.bridge.support.Vectors;

/** An invoker's link against a real Redis. */
class InvokerLinkTest extends BridgeHarness {
  private static final String KEY = Vectors.at("keeperKey").toString();
  private static final Keeper KEEPER = new Keeper("whiskrank", true);

  private final List<PoolCommand> commands = new CopyOnWriteArrayList<>();
  private InvokerLink link;

  @AfterEach
  void closeLink() {
    link.close();
  }

  @Test
  void needsNoMoreThanTheDocumentedAcl() throws Exception {
    redis.start();
    String page = Files.readString(Fixtures.REPOSITORY.resolve("docs/installing.md"));
    Matcher rules = Pattern.compile("ACL SETUSER invoker (.+)").matcher(page);
    assertThat(rules.find()).isTrue();
    inRedis(client -> client.aclSetUser("invoker", rules.group(1).split(" ")));
    set("keeper", KEY);
    open(redis.url().replace("//", "//invoker:PASSWORD@"));

    link.report(768, PoolChange.ready(1));
    link.watch();
    command(Vectors.at("toInvoker", "release").toString());
    command("not JSON");
    eventually(() -> assertThat(commands).hasSize(3));
    eventually(() -> assertThat(link.confirmations()).isGreaterThan(1));

    assertThat(commands.get(1).container).isEqualTo(2);
    assertThat(commands.get(2)).isNull();
    assertThat(link.keeper()).isEqualTo(KEEPER);
    eventually(() -> assertThat(values(events("pool"), "invoker")).containsExactly("7"));
    List<byte[]> refused = inRedis(Jedis::aclLogBinary);
    assertThat(refused).isEmpty();
    assertThat(telemetry.lines).noneMatch(line -> line.startsWith("WARN"));
  }

  @Test
  void followsTheKeyUnlessTheRolloutPlacesNoCall() throws Exception {
    redis.start();
    set("keeper", KEY);
    set("rollout", "{\"v\":1,\"mode\":\"shadow\"}");
    open(redis.url());
    assertThat(link.keeper()).isNull();

    // A slip of the hand must not undo the off switch.
    set("rollout", "on");
    int reads = link.confirmations();
    eventually(() -> assertThat(link.confirmations()).isGreaterThan(reads + 1));
    assertThat(link.keeper()).isNull();

    set("rollout", "{\"v\":1,\"mode\":\"on\"}");
    awaitKeeper(KEEPER);
    set("rollout", "{\"v\":1,\"mode\":\"off\"}");
    awaitKeeper(null);
    inRedis(client -> client.del("whiskrank:rollout"));
    awaitKeeper(KEEPER);
    inRedis(client -> client.del("whiskrank:keeper"));
    awaitKeeper(null);
  }

  @Test
  void takesOnlyAFreshCommandOfItsEpochForCurrent() throws Exception {
    redis.start();
    open(redis.url());

    eventually(() -> assertThat(isCurrent(link.epoch, 0)).isTrue());
    assertThat(isCurrent(link.epoch - 1, 0)).isFalse();
    assertThat(isCurrent(link.epoch, 3000)).isFalse();
    assertThat(isCurrent(link.epoch, -60_000)).isFalse();
  }

  @Test
  void listsAgainAfterAnOutageWhoseReportsLeaveAGap() throws Exception {
    redis.start();
    set("keeper", KEY);
    open(redis.url());
    redis.kill();
    eventually(() -> assertThat(telemetry.lines).anyMatch(line -> line.contains("own rules")));
    link.report(1024, PoolChange.ready(1));

    redis.start();
    eventually(() -> assertThat(commands).containsExactly(PoolCommand.LIST, PoolCommand.LIST));
    link.report(1024, PoolChange.ready(2));
    eventually(() -> assertThat(values(events("pool"), "seq")).containsExactly("2"));
    assertThat(link.keeper()).isNull();
  }

  /** A link that has connected asks its pool for a listing. */
  private void open(String url) {
    link = new InvokerLink(settings("redis-url=\"" + url + "\""), 7, commands::add, telemetry);
    link.start();
    eventually(() -> assertThat(commands).containsExactly(PoolCommand.LIST));
  }

  private void set(String key, String value) {
    inRedis(client -> client.set("whiskrank:" + key, value));
  }

  private void command(String text) {
    long listeners = inRedis(client -> client.publish("whiskrank:commands:7", text));
    assertThat(listeners).isOne();
  }

  private void awaitKeeper(Keeper keeper) {
    eventually(() -> assertThat(link.keeper()).isEqualTo(keeper));
  }

  private boolean isCurrent(long epoch, long ageMs) {
    JsonObject command = Vectors.at("toInvoker", "release");
    command.addProperty("epoch", epoch);
    command.addProperty("atMs", System.currentTimeMillis() - ageMs);
    return link.isCurrent(PoolCommand.parse(command.toString()));
  }
}

package whiskrank.bridge.pool;

import static org.assertj.core.api.Assertions.assertThat;
import static whiskrank.bridge.pool.PlayedPool.SECRETS;
import static whiskrank.bridge.pool.PlayedPool.STOCK_LIFETIME_MS;
import static whiskrank.bridge.support.BridgeHarness.values;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import whiskrank.bridge.protocol.Action;
import whiskrank.bridge.protocol.Keeper;
import whiskrank.bridge.protocol.PoolCommand;

/** The pool has 1024 MB, and fails any test in which a busy container is removed. */
class FollowerTest {
  private static final long HOUR_MS = 3_600_000;
  private static final Action A = action("a", 256);
  private static final Action B = action("b", 256);

  private final PlayedPool pool = new PlayedPool();
  private final Follower<Integer> follower = pool.follower;

  @BeforeEach
  void follow() {
    follower.tick();
  }

  @Test
  void evictsTheDearestIdleContainersAndOnlyForWhatIsLacking() {
    List.of(1, 9, 5).forEach(cost -> kept(A, terms(cost, HOUR_MS)));
    pool.use(2);
    follower.makeRoom(B);
    assertThat(pool.removed).isEmpty();

    follower.makeRoom(action("large", 512));
    assertThat(pool.reported("gone"))
        .containsExactly(json("{is:gone,container:3,loss:evicted,evictedFor:large}"));
    assertThat(pool.removed).containsExactly(3);
  }

  @Test
  void leavesOpenWhiskNoStemCellToOverlookWhenIdleContainersAreTooFew() {
    pool.start(action("busy", 512));
    follower.obey(stemCell("nodejs:20"));
    int cell = pool.free(pool.lastContainer);
    follower.makeRoom(action("huge", 1024));
    assertThat(pool.removed).isEmpty();

    kept(A, terms(1, HOUR_MS));
    follower.makeRoom(action("huge", 1024));
    assertThat(pool.removed).containsExactly(cell);
  }

  @Test
  void evictsNothingAndObeysNothingWithoutAKeeper() {
    int container = kept(action("all", 1024), terms(1, HOUR_MS));
    pool.keeper = null;
    follower.tick();
    follower.makeRoom(A);
    follower.obey(release(container));
    pool.prepare(preparation(1, 0), A);

    assertThat(pool.containers).containsOnlyKeys(container);
    assertThat(pool.refusals()).isEqualTo(json("{not-following:2}"));
  }

  @Test
  void releasesOnlyAnIdleContainerByACurrentCommandAndCountsTheRestOnce() {
    int container = pool.start(A);
    follower.obey(null);
    follower.obey(release(container));
    pool.free(container);
    pool.isCurrent = false;
    follower.obey(release(container));
    assertThat(pool.removed).isEmpty();

    pool.isCurrent = true;
    follower.obey(release(container));
    follower.obey(keep(container, terms(1, HOUR_MS)));
    assertThat(pool.removed).containsExactly(container);
    assertThat(pool.refusals()).isEqualTo(json("{malformed:1,busy:1,stale:1,gone:1}"));
    assertThat(pool.refusals()).isEqualTo(json("{}"));
  }

  @Test
  void preparesOnlyWhatIsWantedInRoomThatIsWorthLess() {
    int dear = kept(action("all", 1024), terms(5, HOUR_MS));
    pool.prepare(preparation(1, 5), A);
    pool.hasQueue = true;
    pool.prepare(preparation(1, 4), A);
    assertThat(pool.containers).containsOnlyKeys(dear);

    pool.hasQueue = false;
    pool.prepare(preparation(1, 4), A);
    pool.prepare(preparation(1, 4), A);
    assertThat(pool.containers.values()).containsExactly(A);
    assertThat(pool.refusals()).isEqualTo(json("{no-room:1,queue:1,enough:1}"));
  }

  @Test
  void needsNoRoomForAPreparationThatTakesAStemCell() {
    kept(action("all", 1024), terms(5, HOUR_MS));
    follower.prepare(preparation(1, 0), A, SECRETS, true, () -> pool.add(A));

    assertThat(pool.removed).isEmpty();
    assertThat(values(pool.reported("preparing"), "reason")).containsExactly("rule");
  }

  @Test
  void startsOnlyAnAllowedStemCellByTheChannel() {
    follower.obey(preparation(1, 0));
    follower.obey(stemCell("cobol:85"));
    pool.keeper = new Keeper("faascache", false);
    follower.tick();
    follower.obey(stemCell("nodejs:20"));

    assertThat(pool.containers).isEmpty();
    assertThat(pool.refusals()).isEqualTo(json("{malformed:1,forbidden:2}"));
  }

  @Test
  void expiresByTermsFromTheLastDispatchAndWithoutThemByOpenWhisksTimeout() {
    int brief = kept(A, terms(1, 5000));
    int lasting = kept(A, terms(1, HOUR_MS));
    int plain = pool.start(B);
    pool.nowMs = 1000;
    pool.use(brief);
    pool.nowMs = 2000;
    List.of(brief, plain).forEach(pool::free);

    assertExpiresAt(6000, brief);
    assertExpiresAt(2000 + STOCK_LIFETIME_MS, plain);
    assertExpiresAt(HOUR_MS, lasting);
    assertThat(values(pool.reported("gone"), "loss")).containsOnly("expired");
  }

  @Test
  void doesNotExpireAContainerThatPausedWhileACallWasOnItsWay() {
    int container = kept(A, terms(1, 5000));
    pool.nowMs = 1000;
    pool.use(container);
    follower.ledger.paused(container);
    pool.tickAt(HOUR_MS);

    assertThat(pool.removed).isEmpty();
  }

  @Test
  void keepsAnIdleContainerRunningWithinItsSpans() {
    String terms = terms(1, HOUR_MS).replace("}", ",runningMs:[[2000,3000]]}");
    int idle = kept(A, terms);
    pool.use(kept(B, terms));
    List.of(1999, 3001).forEach(pool::tickAt);
    assertThat(pool.resumed).isEmpty();

    pool.tickAt(2500);
    assertThat(pool.resumed).containsExactly(idle);
  }

  @Test
  void lapsesAfterThreeSecondsOfTicksWithoutRedisAndReturnsWithIt() {
    int old = kept(A, terms(1, HOUR_MS));
    follower.obey(stemCell("nodejs:20"));
    int cell = pool.free(pool.lastContainer);
    pool.isRedisRead = false;
    for (int tick = 0; tick < 3000 / Follower.TICK_MS; tick++) {
      pool.tickAt(STOCK_LIFETIME_MS);
    }
    assertThat(pool.removed).isEmpty();

    int young = kept(B, terms(1, HOUR_MS));
    follower.tick();
    assertThat(pool.removed).containsExactly(old, cell);
    assertThat(pool.containers).containsOnlyKeys(young);
    assertThat(pool.handOvers).containsExactly(true, false);

    pool.isRedisRead = true;
    follower.tick();
    assertThat(pool.handOvers).containsExactly(true, false, true);
    assertThat(pool.reported("listed"))
        .extracting(listing -> listing.get("keeper").isJsonNull())
        .containsExactly(false, true, false);
  }

  @Test
  void listsOnceOnRequestAndReportsANewSizeAtOnce() {
    pool.free(pool.start(A));
    pool.prepare(preparation(1, 0), B);
    follower.obey(PoolCommand.LIST);
    List.of(700, 1200).forEach(pool::tickAt);
    assertThat(pool.reported("listed")).hasSize(2);
    Iterable<JsonElement> listed = pool.reported("listed").get(1).getAsJsonArray("containers");
    assertThat(values(listed, "isReady")).containsExactly("true", "false");
    assertThat(values(listed, "idleMs")).containsOnly("700");

    assertThat(pool.reported("alive")).isEmpty();
    pool.poolMb = 768;
    follower.tick();
    assertThat(pool.reported("alive")).hasSize(1);
  }

  @Test
  void dropsForOtherSecretsOnlyTheContainersThatOpenWhiskWouldNotHaveHad() {
    int old = kept(A, terms(1, HOUR_MS));
    int busy = kept(A, terms(1, HOUR_MS));
    pool.nowMs = STOCK_LIFETIME_MS;
    pool.use(busy);
    int young = kept(A, terms(1, HOUR_MS));
    pool.prepare(preparation(4, 0), A);
    int prepared = pool.free(pool.lastContainer);
    follower.dropOutdated(A, SECRETS);
    follower.dropOutdated(B, "newer secrets");
    assertThat(pool.removed).isEmpty();

    follower.dropOutdated(A, "newer secrets");
    assertThat(pool.containers).containsOnlyKeys(busy, young);
    assertThat(pool.reported("gone"))
        .containsExactly(
            json("{is:gone,loss:expired,container:" + old + "}"),
            json("{is:gone,loss:expired,unused:true,container:" + prepared + "}"));
  }

  @Test
  void letsAsManyCallsWaitForAPreparationAsItCanRunAndReportsOneColdStart() {
    Action pair = new Action("pair", "1", "guest", 256, 1, 2, false);
    pool.prepare(preparation(1, 0), pair);
    assertThat(follower.claim(pair, "newer secrets", "x")).isNull();
    assertThat(follower.claim(A, SECRETS, "x")).isNull();
    assertThat(List.of("a", "b", "c"))
        .extracting(callId -> follower.claim(pair, SECRETS, callId))
        .containsExactly(1, 1, null);
    pool.free(1);
    pool.prepare(preparation(1, 0), A);
    pool.free(2);

    assertThat(follower.claim(A, SECRETS, "x")).isNull();
    assertThat(values(pool.reported("started"), "callId")).containsExactly("a");
    assertThat(values(pool.reported("ready"), "container")).containsExactly("2");
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2, 3})
  void neverRemovesABusyContainerOrPreparesPastItsMemory(int seed) {
    Random random = new Random(seed);
    List<Action> actions = List.of(A, B, action("small", 128), action("large", 512));
    for (int step = 0; step < 4000; step++) {
      int lastBefore = pool.lastContainer;
      act(random, actions.get(random.nextInt(actions.size())));
      if (pool.lastContainer != lastBefore) {
        assertThat(pool.usedMb()).as("step %d", step).isLessThanOrEqualTo(pool.poolMb);
      }
    }

    // The agent can tell the pool from the reports alone.
    Set<Integer> told = new TreeSet<>();
    for (String is : List.of("started", "preparing")) {
      pool.reported(is).forEach(change -> told.add(change.get("container").getAsInt()));
    }
    pool.reported("gone").forEach(change -> told.remove(change.get("container").getAsInt()));
    assertThat(told).isEqualTo(pool.containers.keySet());
    assertThat(pool.reported("preparing")).hasSizeGreaterThan(50);
    assertThat(values(pool.reported("gone"), "loss")).contains("evicted", "expired");
  }

  private void act(Random random, Action action) {
    List<Integer> present = List.copyOf(pool.containers.keySet());
    int container = present.isEmpty() ? 1 : present.get(random.nextInt(present.size()));
    switch (random.nextInt(10)) {
      case 0:
        follower.obey(keep(container, terms(random.nextInt(10), random.nextInt(20_000))));
        break;
      case 1:
        follower.obey(random.nextBoolean() ? release(container) : stemCell("nodejs:20"));
        break;
      case 2:
        pool.prepare(preparation(1 + random.nextInt(3), random.nextInt(10) - 1), action);
        break;
      case 3:
      case 4:
        call(action, random.nextInt(8) == 0 ? "newer secrets" : SECRETS);
        break;
      case 5:
        pool.isRedisRead = random.nextInt(10) > 0;
        pool.keeper = random.nextInt(20) > 0 ? new Keeper("whiskrank", true) : null;
        pool.tickAt(pool.nowMs + random.nextInt(random.nextInt(20) > 0 ? 5000 : 1_000_000));
        break;
      default:
        if (pool.busy.contains(container)) {
          pool.free(container);
        } else {
          follower.ledger.paused(container);
        }
    }
  }

  /** It asks in the adapter's order, and gives up where OpenWhisk's own rule would take over. */
  private void call(Action action, String secrets) {
    follower.dropOutdated(action, secrets);
    for (int container : follower.ledger.copiesOf(action)) {
      if (pool.isIdle(container)) {
        pool.use(container);
        return;
      }
    }
    if (follower.claim(action, secrets, "call") == null) {
      follower.makeRoom(action);
      if (pool.usedMb() + action.memoryMb <= pool.poolMb) {
        pool.start(action);
      }
    }
  }

  private void assertExpiresAt(long atMs, int container) {
    pool.tickAt(atMs - 1);
    assertThat(pool.containers).containsKey(container);
    pool.tickAt(atMs);
    assertThat(pool.containers).doesNotContainKey(container);
  }

  /** An idle container that has had a call. */
  private int kept(Action action, String terms) {
    int container = pool.free(pool.start(action));
    follower.obey(keep(container, terms));
    return container;
  }

  private static Action action(String name, int memoryMb) {
    return new Action(name, "1", "guest", memoryMb, 60_000, 1, false);
  }

  private static String terms(int cost, long lifetimeMs) {
    return "{agesMs:[0],costs:[" + cost + "],shiftMs:0,lifetimeMs:" + lifetimeMs + "}";
  }

  private static PoolCommand keep(int container, String terms) {
    return command("type:keep,container:" + container + ",terms:" + terms);
  }

  private static PoolCommand release(int container) {
    return command("type:release,container:" + container);
  }

  private static PoolCommand preparation(int copies, int displacesAbove) {
    return order("reason:rule,copies:" + copies + ",displacesAbove:" + displacesAbove);
  }

  private static PoolCommand stemCell(String kind) {
    String cell = "{name:'whisk.system/stem-cell:256',memoryMb:256,kind:'" + kind + "'}";
    return order("reason:stem-cell,copies:2,displacesAbove:5,action:" + cell);
  }

  private static PoolCommand order(String fields) {
    return command("type:prepare,terms:" + terms(3, HOUR_MS) + "," + fields);
  }

  private static PoolCommand command(String fields) {
    PoolCommand command = PoolCommand.parse(json("{v:1,epoch:1,atMs:0," + fields + "}").toString());
    assertThat(command).isNotNull();
    return command;
  }

  /** Gson's lenient reading spares the quotes. */
  private static JsonObject json(String text) {
    return JsonParser.parseString(text).getAsJsonObject();
  }
}

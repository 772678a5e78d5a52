import { HOST_METRIC_NAMES } from '../../core/protocol/host-sample';
import { FEATURE_SETS } from '../../core/registry/feature-sets';
import { Reads } from '../../core/view/reads';
import { DARLY_INPUTS, moveFeatures } from '../../core/workflows/darly/move-features';
import { estimatePlan } from '../../core/workflows/darly/plan-estimate';
import { aWorkflow, stage } from '../core/workflows/fixtures';
import { anAction, aSample, ScriptedCluster, someInvokers } from '../support/cluster';

const SHORT = anAction('guest/short');
const LONG = anAction('guest/long', { memoryMb: 512 });
const RARE = anAction('guest/rare', { memoryMb: 384 });
const MACHINES = [
  { node: 'a', idleWatts: 20, busyWatts: 60 },
  { node: 'b', idleWatts: 30, busyWatts: 150 },
  { node: 'c', idleWatts: 10, busyWatts: 25 },
];
const HOLDING = { heldMs: 300, leftMs: 1700, ownCalls: 2, shorterCalls: 1, allCalls: 4 };

/**
 * Four unlike invokers, the last with no collector. The view need guess nothing: it knows that one's
 * cores from before, and every call starts as it expects.
 */
class KnownCluster extends ScriptedCluster {
  constructor() {
    const sizes = [1024, 2048, 1280, 4096].map((memoryMb) => ({ memoryMb }));
    super(someInvokers(4, sizes), undefined, { reads: Reads.Work });
    Object.assign(this.invoker(3).work.host, { cores: 4, isSampled: true });
    this.sample();
    this.run(0, SHORT, { initMs: 300, runMs: 400 });
    this.run(0, SHORT, { runMs: 440 });
    this.run(1, LONG, { initMs: 900, runMs: 3000 });
    this.run(1, SHORT, { initMs: 350, runMs: 300 });
    this.run(2, RARE, { initMs: 500, runMs: 1200 });
    this.run(2, LONG, { initMs: 1100, runMs: 4200 });
    this.run(1, LONG, { runMs: 2800 });
  }

  sample() {
    MACHINES.forEach((machine, id) => {
      const cores = [2, 8, 4][id];
      const others = HOST_METRIC_NAMES.map((name, at) => [name, 5 + 3 * at + 7 * id]);
      const callsMs = 1500 * this.invoker(id).callsInFlight;
      const busyMs = Math.min(900 * cores, [200, 900, 1400][id] + callsMs);
      const cpu = { cpu_user: busyMs, cpu_idle: 900 * cores - busyMs, cpu_load_avg: 1 + id };
      const sample = aSample(id, { ...Object.fromEntries(others), ...cpu });
      this.view.apply({ ...sample, cores, machine, cpuPressure: 0.05 + 0.1 * id }, this.nowMs);
    });
  }

  /** The arrival counts as demand, but no policy is asked. */
  start(invoker, action) {
    const arrival = { type: 'arrived', callId: `seen-${this.seq}`, action, answerWithinMs: 50 };
    const envelope = { v: 1, controller: '0', epoch: this.epoch, seq: ++this.seq };
    this.view.apply({ ...envelope, ...arrival }, this.nowMs);
    return this.place(invoker, action);
  }

  wait(ms) {
    for (let leftMs = ms; leftMs > 0; leftMs -= 1000) {
      this.pass(Math.min(1000, leftMs));
      this.sample();
    }
  }

  run(invoker, action, { initMs = 0, runMs }) {
    const call = this.start(invoker, action);
    const waitMs = initMs > 0 ? 500 : 10;
    this.wait(waitMs + initMs + runMs);
    this.report(call, { waitMs, initMs, runMs });
    this.complete(call);
  }

  request(action, holding = undefined) {
    const { profiles, demands } = this.view;
    const invokers = [0, 1, 2, 3].map((id) => this.invoker(id));
    return {
      ...{ callId: 'asked', action, holding, demands, nowMs: this.nowMs },
      ...{ profile: profiles.get(action.name), demand: demands.of(action.name) },
      ...{ candidates: invokers, peers: invokers, pool: invokers, usableCount: invokers.length },
    };
  }
}

const due = (action, deadlineMs) => ({ ...action, wishes: { deadlineMs } });

/** Invoker 0 is full, 1 runs a long call and starts two, and 2 has one that is close to late. */
function busyCluster() {
  const cluster = new KnownCluster();
  cluster.start(1, LONG);
  cluster.start(0, SHORT);
  cluster.start(0, LONG);
  cluster.start(0, SHORT);
  cluster.start(2, SHORT);
  cluster.start(2, due(LONG, 4650));
  cluster.wait(150);
  cluster.start(1, LONG);
  cluster.start(1, RARE);
  cluster.wait(100);
  return cluster;
}

const PLACEMENTS = {
  'an unknown function on an idle cluster': () =>
    new KnownCluster().request(anAction('guest/new', { memoryMb: 768 })),
  'a short call with a deadline on a busy cluster': () => busyCluster().request(due(SHORT, 1500)),
  'a held call that is late everywhere': () => busyCluster().request(due(LONG, 1000), HOLDING),
  'a held short call': () => busyCluster().request(SHORT, HOLDING),
};

function movesAt(targetMs, biasMs, plan) {
  const cluster = busyCluster();
  const { view, nowMs } = cluster;
  const stages = [stage('short'), stage('long', ['short'], { maxReplicas: 3, transferMs: 80 })];
  cluster.workflows.declare([aWorkflow(stages, { targetMs, driver: 'guest/driver' })]);
  const state = cluster.workflows.states.get('flow');
  [SHORT, LONG].forEach((action, at) => (state.samples[at] = { action, controller: '0' }));
  const moves = [
    { kind: 'stay', plan },
    { kind: 'scale-up', stage: 1, plan: [[1], [1, 2, 2]], to: cluster.invoker(2) },
    { kind: 'scale-down', stage: 1, plan: [[1], [1]], from: cluster.invoker(2) },
    ...[0, 3].map((id) => ({
      ...{ kind: 'migrate', stage: 0, plan: [[id], [1, 2]] },
      ...{ from: cluster.invoker(1), to: cluster.invoker(id) },
    })),
  ].map((move) => ({ ...move, estimate: estimatePlan(move.plan, state, view, nowMs) }));
  const lastRun = { lastMs: 2900, lastTargetMs: targetMs, spreadMs: 400 };
  return moveFeatures({ moves, targetMs, biasMs, nowMs, ...lastRun, invokers: 4, replicas: 4 });
}

const MOVES = {
  'a target within reach': () => movesAt(3000, 120, [[1], [1, 2]]),
  'a target far out of reach': () => movesAt(1500, -60, [[1], [1]]),
};

/** For each state and input, the value in every row: one for each invoker, or for each move. */
export function inputsOf(setName: string): Record<string, Record<string, number[]>> {
  const set = [...FEATURE_SETS, DARLY_INPUTS].find(({ name }) => name === setName);
  const width = set.featureNames.length;
  const states = Object.entries('extract' in set ? PLACEMENTS : MOVES).map(([state, make]) => {
    const values = [...('extract' in set ? set.extract(make()) : make())];
    const columns = set.featureNames.map((name, column) => {
      return [name, values.filter((_, at) => at % width === column)];
    });
    return [state, Object.fromEntries(columns)];
  });
  return Object.fromEntries(states);
}

import { MINUTE_MS, say } from '../../benchmarks/support/processes';
import { DEFAULT_POLICY } from '../../core/registry/policies';
import type { Fault } from './fault';
import { expectControllerIdle } from './invariants';
import { ANSWER_FAULTS, STREAM_FAULTS } from './message-faults';
import { PREFIX_FAULTS } from './prefix-faults';
import {
  AGENT_FAULTS,
  CONTROLLER_FAULTS,
  FEED_FAULTS,
  REDIS_FAULTS,
  STANDBY_FAULTS,
} from './process-faults';
import { Rig } from './rig';
import { tableOf, type Row } from './table';
import type { Target } from './target';
import { HOLDING_POLICY, RULE_POLICY, Trials } from './trials';

const SETUP_TIMEOUT_MS = 30 * MINUTE_MS;
const FAULT_TIMEOUT_MS = 10 * MINUTE_MS;
/** In an order that seldom starts or stops a standby. */
const WITH_CONTROLLER_UP = [
  ...AGENT_FAULTS,
  ...ANSWER_FAULTS,
  ...FEED_FAULTS,
  ...PREFIX_FAULTS,
  ...REDIS_FAULTS,
  ...STANDBY_FAULTS,
];

/** Runs every fault, in order, on one installation. Only this target can make `ownFaults`. */
export function describeFaults(startTarget: () => Promise<Target>, ownFaults: Fault[] = []): void {
  const rows: Row[] = [];
  let target: Target;
  let rig: Rig;
  let trials: Trials;

  beforeAll(async () => {
    target = await startTarget();
    rig = new Rig(target);
    trials = new Trials(rig, rows);
    await trials.warmUp();
  }, SETUP_TIMEOUT_MS);

  afterAll(async () => {
    if (rows.length > 0) say(tableOf(rows));
    await Promise.all([rig?.close(), target?.destroy()]);
  }, SETUP_TIMEOUT_MS);

  function testOne(name: string, fault: Fault, policy: string, holding: boolean): void {
    test(name, () => trials.run(name, fault, policy, holding), FAULT_TIMEOUT_MS);
  }

  function testEach(faults: Fault[], holding: boolean): void {
    for (const fault of faults.filter(({ concernsHolding }) => concernsHolding || !holding)) {
      const name = holding ? `${fault.name}, with calls held` : fault.name;
      testOne(name, fault, holding ? HOLDING_POLICY : DEFAULT_POLICY, holding);
    }
  }

  // A leak in the controller lasts until its restart, so slow gauges need not be read each time.
  const testBooks = (name: string) => test(name, () => expectControllerIdle(rig), FAULT_TIMEOUT_MS);

  const frozen = AGENT_FAULTS.find(({ name }) => name === 'agent frozen')!;
  testOne('agent frozen, under a rule that never holds', frozen, RULE_POLICY, false);
  testOne('agent frozen, with calls held by the default', frozen, DEFAULT_POLICY, true);
  testEach([...WITH_CONTROLLER_UP, ...ownFaults], false);
  testEach(WITH_CONTROLLER_UP, true);
  testBooks("the controller's slots are free before its restarts");
  testEach(CONTROLLER_FAULTS, true);
  testEach([...CONTROLLER_FAULTS, ...STREAM_FAULTS], false);
  testBooks("the controller's slots are free at the end");
}

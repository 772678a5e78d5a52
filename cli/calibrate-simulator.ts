import { setImmediate as yieldToEventLoop } from 'node:timers/promises';
import { meanFctMs } from '../core/call-result';
import { InputError } from '../core/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import { STOCK } from '../core/real-run';
import { pairedEpisodes, type RealRuns } from '../evaluation/real-comparison';
import { fitOverheads, predict, type ObservedRun } from '../simulator/calibration/fit';
import { withOverheads, type Overheads } from '../simulator/calibration/overheads';
import { PACKAGE } from '../testbed/replay/benchmark-actions';
import type { Scenario } from '../workloads/scenario';
import { modelPathOf, POLICY_NAMES, resolvePolicy } from './resolve-policy';

/** Over the episodes that the fit did not see. Errors are shares of the real time. */
export interface RemainingError {
  readonly policy: string;
  readonly realMeanFctMs: number;
  readonly simulatedMeanFctMs: number;
  readonly error: number;
  readonly errorBefore: number;
}

export interface Calibration {
  readonly overheads: Overheads;
  readonly scenario: Scenario;
  readonly fittedEpisodes: number;
  readonly checkedEpisodes: number;
  readonly policies: readonly RemainingError[];
}

/** Fits on every other episode, from the first, and checks on the rest. */
export async function calibrate(real: RealRuns): Promise<Calibration> {
  const episodes = pairedEpisodes(real);
  if (episodes < 2)
    throw new InputError('it takes two episodes of every policy: one is kept for the check');
  const definitions = new Map<string, PolicyDefinition>();
  for (const policy of real.policies) definitions.set(policy.name, await definitionOf(policy));
  const runsOf = (parity: number, names: Iterable<string>): ObservedRun[] =>
    [...names].flatMap((name) =>
      real.runs
        .filter(
          (run) => run.policy === name && run.episode < episodes && run.episode % 2 === parity,
        )
        .map(({ calls }) => ({ policy: definitions.get(name)!, calls })),
    );

  const fitted = runsOf(0, definitions.keys());
  const overheads = await fitOverheads(real.scenario, fitted, async (trial) => {
    // ONNX Runtime's buffers are freed only between turns of the event loop.
    await yieldToEventLoop();
    return predict(trial, fitted, PACKAGE);
  });
  const scenario = withOverheads(real.scenario, overheads);
  const policies: RemainingError[] = [];
  for (const policy of definitions.keys()) {
    const runs = runsOf(1, [policy]);
    const realMeanFctMs = meanFctMs(runs.flatMap(({ calls }) => calls));
    const beforeMs = meanFctMs((await predict(real.scenario, runs, PACKAGE)).flat());
    const simulatedMeanFctMs = meanFctMs((await predict(scenario, runs, PACKAGE)).flat());
    const [error, errorBefore] = [
      simulatedMeanFctMs / realMeanFctMs - 1,
      beforeMs / realMeanFctMs - 1,
    ];
    policies.push({ policy, realMeanFctMs, simulatedMeanFctMs, error, errorBefore });
  }
  const checkedEpisodes = Math.floor(episodes / 2);
  return {
    overheads,
    scenario,
    fittedEpisodes: episodes - checkedEpisodes,
    checkedEpisodes,
    policies,
  };
}

/** A file of runs is data, so it cannot name a policy module to run. */
async function definitionOf({
  name,
  model,
}: RealRuns['policies'][number]): Promise<PolicyDefinition> {
  if (name === STOCK) return resolvePolicy('hashing');
  const isKnown = POLICY_NAMES.includes(name) || modelPathOf(name) !== undefined;
  const policy = isKnown ? await resolvePolicy(name) : undefined;
  if (policy && policy.model?.sha256 === model?.sha256) return policy;
  throw new InputError(`${name} is not the policy that ran under that name`);
}

import { calibrate } from '../../../live/calibrate/calibrate-simulator';
import { withOverheads } from '../../../simulator/calibration/overheads';
import { observed } from '../../../simulator/calibration/predict';
import { deployedName } from '../../../live/compare/homes';
import { runsOn, SMALL_TESTBED } from '../../support/real-runs';

const overheads = { dispatchMs: 60, createMs: 900, initOverheadMs: 300, runOverheadMs: 80 };
const truth = withOverheads(SMALL_TESTBED, overheads);

test('it finds overheads that predict the episodes that it did not see', async () => {
  const { policies, ...fit } = await calibrate([await runsOn(truth, ['round-robin', 'hiku'], 4)]);
  expect(fit).toMatchObject({
    fittedEpisodes: 2,
    checkedEpisodes: 2,
    overheads: { dispatchMs: 60 },
  });
  for (const { error, errorBefore } of policies) {
    expect(errorBefore).toBeLessThan(-0.4);
    expect(Math.abs(error)).toBeLessThan(0.15);
  }
});

test('the episodes of the check do not move the fit, and their error shows', async () => {
  const real = await runsOn(truth, ['round-robin'], 2);
  const before = await calibrate([real]);
  for (const call of real.runs[1].calls) call.fctMs *= 2;
  const after = await calibrate([real]);
  expect(after.overheads).toEqual(before.overheads);
  expect(1 + after.policies[0].error).toBeCloseTo((1 + before.policies[0].error) / 2);
});

test('given other runs to check on, it fits on all of its own, and predicts those in their scenario', async () => {
  const slower = ({ functions, ...scenario }) => ({
    ...{ ...scenario, name: 'slower' },
    functions: functions.map((spec) => ({ ...spec, runMs: spec.runMs + 200 })),
  });
  const own = await runsOn(truth, ['round-robin'], 2);
  const other = await runsOn(slower(truth), ['hiku'], 3);
  const { policies, ...fit } = await calibrate(
    [own],
    [{ ...other, scenario: slower(SMALL_TESTBED) }],
  );
  expect(fit).toMatchObject({ fittedEpisodes: 2, checkedEpisodes: 3, scenario: { name: 'small' } });
  expect(fit.overheads).toEqual(
    (await calibrate([own], [await runsOn(truth, ['hiku'], 1)])).overheads,
  );
  expect(policies).toMatchObject([{ scenario: 'slower', policy: 'hiku' }]);
  expect(Math.abs(policies[0].error)).toBeLessThan(0.15);
});

test('it fits a shared host to several comparisons together', async () => {
  const onHost = (scenario, sharedHostCores) => ({
    ...scenario,
    invokers: [{ ...scenario.invokers[0], sharedHostCores }],
  });
  const asWritten = onHost(SMALL_TESTBED, 2);
  const recorded = async (policy) => ({
    ...(await runsOn(onHost(truth, 1.2), [policy], 2)),
    scenario: asWritten,
  });
  const comparisons = [await recorded('round-robin'), await recorded('hiku')];
  const { policies, fittedEpisodes, overheads, scenario } = await calibrate(comparisons);
  expect(fittedEpisodes).toBe(2);
  expect(policies.map(({ policy }) => policy)).toEqual(['round-robin', 'hiku']);
  // The host is saturated, so chance moves a single episode far.
  for (const { error, errorBefore } of policies) {
    expect(Math.abs(error)).toBeLessThan(Math.abs(errorBefore) / 2);
  }
  expect(scenario.invokers[0].sharedHostCores).toBeLessThan(2);
  expect(scenario.platform.removeMs).toBe(overheads.removeMs);
  const apart = await runsOn(truth, ['hiku'], 2);
  await expect(calibrate(comparisons, [apart])).rejects.toThrow(/other invokers/);
});

test('it refuses one episode, changed weights, and a name that is code', async () => {
  await expect(calibrate([await runsOn(truth, ['hiku'], 1)])).rejects.toThrow(/two episodes/);
  const real = await runsOn(truth, ['hiku'], 2);
  for (const policy of [{ name: 'whiskrank', model: { sha256: '0' } }, { name: 'mine.mjs' }]) {
    const runs = real.runs.map((run) => ({ ...run, policy: policy.name }));
    await expect(calibrate([{ ...real, policies: [policy], runs }])).rejects.toThrow(
      /is not the policy/,
    );
  }
});

test('it simulates each run under the names that its actions had', async () => {
  const real = await runsOn(truth, ['hashing'], 2);
  const drawn = { ...real, runs: real.runs.map((run) => ({ ...run, homeSeed: 3 })) };
  const rename = (name) => deployedName(name, 3);
  const functions = real.scenario.functions.map((spec) => ({ ...spec, name: rename(spec.name) }));
  const runs = real.runs.map((run) => ({
    ...run,
    calls: run.calls.map((call) => ({ ...call, functionName: rename(call.functionName) })),
  }));
  const renamed = { ...real, scenario: { ...real.scenario, functions }, runs };
  const { policies } = await calibrate([drawn]);
  expect(policies).toEqual((await calibrate([renamed])).policies);
  expect(policies).not.toEqual((await calibrate([real])).policies);
});

test('a real call that is stopped at its time limit has that limit as its own run time', async () => {
  const real = await runsOn(truth, ['hiku'], 1);
  const functions = real.scenario.functions.map((spec) => ({ ...spec, timeoutMs: 1000 }));
  const call = { ...real.runs[0].calls[0], runFactor: 1000, fctMs: 1040 };
  const run = { scenario: { ...real.scenario, functions }, calls: [call] };
  expect(observed(run)).toMatchObject([{ delayMs: 40 }]);
});

test('a run that had a keeper is simulated with it', async () => {
  const real = await runsOn(truth, ['hiku', 'hiku+knative'], 2);
  const [plain, kept] = (await calibrate([real])).policies;
  expect(kept.policy).toBe('hiku+knative');
  expect(kept.simulatedMeanFctMs).not.toBe(plain.simulatedMeanFctMs);
});

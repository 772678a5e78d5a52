import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { loadScenario } from '../../workloads/load-scenario';
import { scenarioText } from '../../workloads/scenario-text';
import { openWorkloadSource } from '../../workloads/workload-source';
import { scratchFolder } from '../support/cli';
import { SMALL_TESTBED } from '../support/real-runs';

const scratch = scratchFolder();

async function open(trace: string, maxCalls = 10) {
  const traffic = {
    trace: 't.csv',
    windowMinutes: 1,
    msPerMinute: 60_000,
    calls: { min: 1, max: maxCalls },
  };
  writeFileSync(join(scratch, 't.csv'), trace);
  writeFileSync(join(scratch, 's.yaml'), scenarioText({ ...SMALL_TESTBED, traffic }));
  return openWorkloadSource(await loadScenario(join(scratch, 's.yaml')));
}

function episodesOf(source) {
  return Array.from({ length: source.distinctWorkloads }, (_, episode) => {
    const { functions, arrivals } = source.draw(1, episode);
    return arrivals
      .map((one) => `${functions[one.functionIndex].name}@${Math.round(one.atMs)}`)
      .join();
  }).sort();
}

const TRACE = 'func,end_timestamp,duration\nf600,131,1\nf200,101,1\nf400,402,2\nother,105,1\n';

test('each window with calls is an episode, in which every function has its own', async () => {
  const source = await open(TRACE);
  expect(episodesOf(source)).toEqual(['f200@0,f600@30000', 'f400@0']);
  expect(source.notices).toEqual(['left out 1 functions that the scenario lacks']);
});

test('a window past the limit ends early, with a notice', async () => {
  const source = await open(TRACE, 1);
  expect(episodesOf(source)).toEqual(['f200@0', 'f400@0']);
  expect(source.notices[1]).toMatch(/1 of 2 windows end early/);
});

test.each([
  ['func,end_timestamp,duration\nother,1,1\n', /no call is of a function of the scenario/],
  ['func,1,2,3\nf200,1,1,1\n', /a row for each of its calls/],
])('a trace that is not of these functions is refused', async (trace, reason) => {
  await expect(open(trace)).rejects.toThrow(reason);
});

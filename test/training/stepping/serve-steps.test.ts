import { PassThrough, Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { openStepping } from '../../../training/stepping/open-stepping';
import { Rewards } from '../../../training/stepping/rewards';
import { serveSteps } from '../../../training/stepping/serve-steps';
import { SteppedEnvironment } from '../../../training/stepping/stepped-environment';

const TINY = {
  ...{ scenario: 'test/cli/commands/tiny.yaml', features: 'faasrank-26' },
  ...{ reward: 'paper', containers: 'stock', environments: 2 },
};

/** Each line that is sent back, with the numbers after it. */
async function exchange(requests, choice = {}) {
  const output = new PassThrough();
  const sent = buffer(output);
  const input = Readable.from(requests.map((request) => `${request}\n`));
  await serveSteps({ ...TINY, ...choice }, input, output).catch(() => undefined);
  output.end();
  const replies = [];
  for (let rest = await sent; rest.length > 0;) {
    const start = rest.indexOf('\n') + 1;
    const json = JSON.parse(rest.subarray(0, start).toString());
    const length = Array.isArray(json) ? 2 * 2 * 26 : 0;
    replies.push({
      json,
      numbers: Array.from({ length }, (_, at) => rest.readFloatLE(start + 4 * at)),
    });
    rest = rest.subarray(start + 4 * length);
  }
  return replies;
}

async function play(choice, action) {
  const stepping = await openStepping({ ...TINY, ...choice });
  const environment = new SteppedEnvironment(stepping, new Float32Array(stepping.rows * 26));
  const reports = [await environment.reset(7)];
  while (!reports.at(-1).result) reports.push(await environment.step(action));
  const totalMs = -1000 * reports.reduce((total, { reward }) => total + reward, 0);
  return { steps: reports.length - 1, totalMs, ...reports.at(-1).result };
}

test('a reply has a report and the rows of each environment, and null leaves one alone', async () => {
  const [greeting, reset, step] = await exchange(['[{"reset":3},{"reset":3}]', '[1,null]']);
  expect(greeting.json).toMatchObject({ v: 1, environments: 2, rows: 2, actions: 2 });
  expect(reset.json).toEqual(Array(2).fill({ reward: 0, candidates: 2, mayHold: false }));
  expect(reset.numbers.slice(0, 52)).toEqual(reset.numbers.slice(52));
  expect(step.json[1]).toBeNull();
  expect(step.numbers.slice(52)).toEqual(reset.numbers.slice(52));
  expect(step.numbers.slice(26, 52)).not.toEqual(reset.numbers.slice(26, 52));
});

test.each([
  [['[0]'], {}, /list of 2/],
  [['step'], {}, /list of 2/],
  [['[0,0]'], {}, /reset it first/],
  [['x'.repeat(1_000_001)], {}, /cannot read a request|list of 2/],
  [[], { scenario: undefined }, /needs --scenario/],
  [[], { scenario: 'darly' }, /workflow/],
  [[], { features: 'few' }, /unknown set of inputs/],
])('mistake %# ends it with a line that says why', async (requests, choice, message) => {
  expect((await exchange(requests, choice)).at(-1).json.error).toMatch(message);
});

test('the rewards are for the time in flight, and ours for the harm done too', () => {
  const [paper, ours] = ['paper', 'whiskrank'].map((name) => {
    const rewards = new Rewards(name);
    rewards.noteArrival('a', 1000);
    rewards.noteArrival('b', 2000);
    const ended = [{ callId: 'a', fctMs: 3000, causedDelayMs: 1000 }];
    return [rewards.take([], 3000), rewards.take(ended, 5000)];
  });
  expect(paper).toEqual([-3, -3]);
  expect(ours).toEqual([expect.closeTo(-0.85 * 3), expect.closeTo(-0.85 * 3 - 0.15 * 4)]);
});

test.each([
  ['a warm-up', { overrides: ['warmUpMs=20000'] }, 0],
  ['holds', { hold: true }, 2],
  ['a keeper', { containers: 'whiskrank-prepare' }, 1],
])("with %s, the paper's rewards add up to all calls' times", async (_, choice, action) => {
  const { totalMs, calls, meanFctMs } = await play(choice, action);
  expect(totalMs).toBeCloseTo(calls * meanFctMs, 3);
});

test('a hold past the limit is masked, and OpenWhisk places the call', async () => {
  const { steps, calls, maskedActions, meanFctMs } = await play({ hold: true }, 2);
  expect([steps > calls, maskedActions, meanFctMs > 4900]).toEqual([true, calls, true]);
});

test('an episode is the same whether or not an earlier one had its rehearsal', async () => {
  const choice = { ...TINY, scenario: 'paper', features: 'whiskrank-50' };
  async function rowsAfter(workloads) {
    const rows = new Float32Array(10 * 50);
    const environment = new SteppedEnvironment(await openStepping(choice), rows);
    for (const workload of workloads) await environment.reset(workload);
    for (let step = 0; step < 20; step++) await environment.step(step % 10);
    return rows;
  }
  const alone = await rowsAfter([23]);
  expect(await rowsAfter([7, 23])).toEqual(alone);
  expect(await rowsAfter([7])).not.toEqual(alone);
});

import type { Activation } from '../../../adapters/openwhisk/activation-record';
import type { InvokeAnswer } from '../../../adapters/openwhisk/api';
import { formatReplay } from '../../../cli/print/replay';
import { problemOf, replay, type ReplayRequest } from '../../../live/replay/replay';
import { MAX_OPEN_REQUESTS } from '../../../live/replay/send-calls';
import { smallScenario } from '../../workloads/fixtures';

/** Episodes of 3 s, in which two functions take turns at 0, 1 and 2 s. */
const scenario = smallScenario(2, {});
const arrivals = [0, 1, 2].map((second) => ({ atMs: second * 1000, functionIndex: second % 2 }));
const source = {
  description: 'made up',
  synthetic: true,
  draw: () => ({ functions: scenario.functions, arrivals }),
};
const WARM = { statusCode: 0, waitMs: 10, durationMs: 90, initMs: undefined };

interface Script {
  answer?(call: number): InvokeAnswer | Promise<InvokeAnswer> | undefined;
  record?(call: number, nowMs: number): Partial<Activation> | undefined;
  oversleepMs?: number;
}

/** Replays on a clock that moves only when the replay sleeps. Calls are numbered from 0. */
async function run(script: Script, request: Partial<ReplayRequest> = {}) {
  let nowMs = 0;
  const sent: { atMs: number; path: string; parameters: object }[] = [];
  const deployed: string[] = [];
  const lines: string[] = [];
  const record = script.record ?? (() => ({}));
  const { report, records } = await replay(
    {
      namespace: 'guest',
      api: {
        putPackage: async (name) => void deployed.push(name),
        putAction: async (path) => void deployed.push(path),
        async invoke(path, parameters) {
          const call = sent.push({ atMs: nowMs, path, parameters }) - 1;
          return script.answer?.(call) ?? { kind: 'accepted', activationId: `${call}` };
        },
      },
      store: {
        fetch: async (_, ids) =>
          ids.flatMap((activationId) => {
            const changes = record(Number(activationId), nowMs);
            return changes ? [{ activationId, ...WARM, ...changes }] : [];
          }),
      },
    },
    { scenario, source, seed: 1, minCalls: 1, cores: 100, patienceMs: 5000, ...request },
    (line) => lines.push(line),
    { nowMs: () => nowMs, sleep: async (ms) => void (nowMs += ms + (script.oversleepMs ?? 0)) },
  );
  return { report, records, sent, deployed, lines };
}

test('deploys, then sends each call when it is due, appending just enough episodes', async () => {
  const { sent, deployed } = await run({}, { minCalls: 5, timeScale: 2 });
  expect(deployed).toEqual(['whiskrank', 'whiskrank/f0', 'whiskrank/f1']);
  expect(sent.map(({ atMs, path }) => `${path} at ${atMs}`)).toEqual([
    ...['whiskrank/f0 at 0', 'whiskrank/f1 at 2000', 'whiskrank/f0 at 4000'],
    ...['whiskrank/f0 at 6000', 'whiskrank/f1 at 8000'],
  ]);
});

test('the seed decides how long each call runs', async () => {
  const { sent } = await run({});
  expect((await run({})).sent).toEqual(sent);
  expect((await run({}, { seed: 2 })).sent).not.toEqual(sent);
});

test('reports wait plus duration, in all and for each function', async () => {
  const stored = [{ waitMs: 700, durationMs: 300, initMs: 200 }, {}, { waitMs: 310 }];
  const { report } = await run({ record: (call) => stored[call] });
  expect(report).toMatchObject({
    ...{ calls: 3, completed: 3, meanFctMs: 500, medianFctMs: 400, p99FctMs: 1000 },
    coldStartRate: 1 / 3,
    functions: [
      { functionName: 'f0', calls: 2, meanFctMs: 700, coldStartRate: 0.5 },
      { functionName: 'f1', calls: 1, meanFctMs: 100, coldStartRate: 0 },
    ],
  });
  expect(problemOf(report)).toBeUndefined();
  expect(formatReplay(report)).toMatch(/all\W+3\W+3\W+500\W+400\W+1000\W+33 %/);
});

test('accounts for every call that did not complete', async () => {
  const answers: InvokeAnswer[] = [
    { kind: 'refused', status: 429 },
    { kind: 'refused', status: 429 },
    { kind: 'refused', status: 503 },
    { kind: 'no-answer' },
  ];
  const stored = [undefined, { statusCode: 2 }, { waitMs: undefined }, {}];
  const { report, records } = await run(
    { answer: (call) => answers[call], record: (call) => stored[call - answers.length] },
    { minCalls: 8 },
  );
  expect(report).toMatchObject({ calls: 8, completed: 1, refused: 3, failed: 2, lost: 2 });
  expect(report.refusedByStatus).toEqual({ 429: 2, 503: 1 });
  expect(report.failedByReason).toEqual({ 'developer-error': 1, 'no-timing': 1 });
  expect(report.lostByReason).toEqual({ 'no-answer': 1, 'no-record': 1 });
  expect(report.meanFctMs).toBe(100);
  expect(records.map(({ activationId }) => activationId).join()).toBe(',,,,4,5,6,7');
  expect(problemOf(report)).toBe('2 of 8 calls were lost');
});

test('gives no times, and a problem, when every call is refused', async () => {
  const { report } = await run({ answer: () => ({ kind: 'refused', status: 503 }) });
  expect(report).toMatchObject({ meanFctMs: null, p99FctMs: null, coldStartRate: null });
  expect(formatReplay(report)).toContain('3 refused (503: 3)');
  expect(problemOf(report)).toBe('no call completed');
});

test('does not wait for answers, but bounds the requests that are open', async () => {
  // Only real timers answer, and they cannot fire while the fake clock is sending.
  const answer = (call: number) =>
    new Promise<InvokeAnswer>((resolve) =>
      setImmediate(() => resolve({ kind: 'accepted', activationId: `${call}` })),
    );
  const { report } = await run({ answer }, { minCalls: MAX_OPEN_REQUESTS + 2 });
  expect(report.completed).toBe(MAX_OPEN_REQUESTS);
  expect(report.refusedByStatus).toEqual({ 'not-sent': 2 });
});

test('reports lateness, which does not add up from call to call', async () => {
  const { report } = await run({ oversleepMs: 30 });
  expect(report.senderLateMs).toEqual({ mean: 20, p99: 30, max: 30 });
});

test('waits out a backlog for as long as records keep coming', async () => {
  const { report } = await run({
    record: (call, nowMs) => (nowMs >= 6000 + 4000 * call ? {} : undefined),
  });
  expect(report).toMatchObject({ completed: 3, seconds: 14 });
});

test('suspects the database when it has no record at all', async () => {
  const { report } = await run({ record: () => undefined });
  expect(problemOf(report)).toContain('WHISKRANK_COUCHDB_DATABASE');
});

test.each([
  ['rides out a short', 4000, { completed: 3, failedReads: 2 }, 1],
  ['gives up on a long', Infinity, { lostByReason: { unreadable: 3 }, failedReads: 6 }, 2],
])('%s outage of CouchDB', async (_, untilMs, expected, lineCount) => {
  const { report, lines } = await run({
    record(_call, nowMs) {
      if (nowMs < untilMs) throw new Error('CouchDB is down');
      return {};
    },
  });
  expect(report).toMatchObject(expected);
  expect(lines).toHaveLength(lineCount);
});

import { awaitStart } from '../../../live/testbed-services/start-watch';

// The watch's pauses move the fake clock, so these tests run with the real limits and take no time.
jest.mock('../../../adapters/process/pause', () => ({
  pause: async (durationMs) => {
    jest.advanceTimersByTime(durationMs);
    return true;
  },
}));

const BEGAN_AT_MS = 1e12;
const at = (seconds) => BEGAN_AT_MS + seconds * 1000;
const elapsedSeconds = () => (Date.now() - BEGAN_AT_MS) / 1000;

beforeEach(() => jest.useFakeTimers({ now: BEGAN_AT_MS }));
afterEach(() => jest.useRealTimers());

const SOUND = {
  service: 'agent',
  replica: 1,
  status: 'running',
  health: 'healthy',
  restarts: 0,
  startedAtMs: at(-3600),
  isBusy: false,
  log: 'error: bad s3cret',
  loggedAtMs: at(1),
};
const STARTING = { health: 'starting' };
const NEW_COLLECTOR = { service: 'collector', health: undefined, startedAtMs: at(0) };
const INVOKER = { service: 'invoker', health: undefined };
const REFUSAL = 'docker: Error response from daemon: no such image';

/** A container's story maps a second of the watch to the state that it has from then on. */
function watch(stories, lacking = undefined) {
  const stateIn = (story) =>
    Object.entries(story).findLast(([second]) => Number(second) <= elapsedSeconds())[1];
  const engine = {
    containers: async () => stories.map((story, id) => ({ ...SOUND, id, ...stateIn(story) })),
    isActive: async ({ status, isBusy }) => {
      if (status !== 'running') throw new Error('the container is not running');
      return isBusy;
    },
    log: async ({ log, loggedAtMs }, sinceMs = 0) => (loggedAtMs >= sinceMs ? log : ''),
  };
  const start = { services: ['agent', 'collector', 'invoker'], secrets: ['s3cret'], lacking };
  return awaitStart(engine, start, new AbortController().signal).then(
    () => `${elapsedSeconds()} s: passed`,
    (error) => `${elapsedSeconds()} s: ${error.message}`,
  );
}

function stopped(second, exitCode) {
  return { status: 'exited', health: 'unhealthy', exitCode, finishedAtMs: at(second) };
}

test.each([
  [stopped(5, 1), '5 s: agent exited'],
  [{ ...stopped(5, 137), ranOutOfMemory: true }, '5 s: agent ran out of memory'],
  [stopped(5, 0), '17 s: agent stopped with code 0'],
  [stopped(5, 137), '17 s: agent stopped with code 137'],
  [stopped(5, 143), '17 s: agent stopped with code 143'],
  [{ status: 'dead' }, '5 s: agent is dead'],
  [{ status: 'restarting', restarts: 2 }, '5 s: agent keeps restarting'],
  [{ ...NEW_COLLECTOR, restarts: 2 }, '5 s: collector keeps restarting'],
  [STARTING, '70 s: stuck while agent is not healthy'],
  [{ health: 'unhealthy' }, '70 s: stuck while agent is not healthy'],
  [{ ...STARTING, isBusy: true }, '600 s: out of time while agent is not healthy'],
])('a container that turns %j fails the start with its cause', async (state, summary) => {
  expect(await watch([{ 0: STARTING, 5: state }])).toBe(`${summary}: bad ***`);
});

test.each([
  ['was stopped before the watch began', { 0: stopped(-1, 143) }, 0],
  ['is not watched', { 0: { ...stopped(0, 1), service: 'other' } }, 0],
  ['has recovered from restarts', { 0: { restarts: 5 } }, 0],
  ['is restarted meanwhile', { 0: STARTING, 5: stopped(5, 143), 8: STARTING, 20: {} }, 20],
  ['is busy for far longer than a stall', { 0: { ...STARTING, isBusy: true }, 300: {} }, 300],
  ['is new and has passed its health check', { 0: { startedAtMs: at(0) } }, 0],
  ['has no health check and has run for long', { 0: INVOKER }, 0],
  ['has no health check and is new', { 0: NEW_COLLECTOR }, 11],
])('a container that %s fails nothing', async (_title, story, seconds) => {
  expect(await watch([story])).toBe(`${seconds} s: passed`);
});

test('a new container without a health check has time to fail on a warm cluster', async () => {
  const collector = { 0: NEW_COLLECTOR, 4: { ...NEW_COLLECTOR, ...stopped(4, 1) } };
  expect(await watch([{ 0: {} }, collector])).toBe('4 s: collector exited: bad ***');
});

test('that time runs while the others start', async () => {
  expect(await watch([{ 0: STARTING, 15: {} }, { 0: NEW_COLLECTOR }])).toBe('15 s: passed');
});

describe('while the second of two invokers is not up', () => {
  const watchInvokers = (first, second, { upAtSeconds = Infinity, isMending = false } = {}) => {
    const lack = { problem: '1 of 2 are up', service: 'invoker', replicas: [2], isMending };
    const stories = [first, second].map((state, id) => ({
      0: { ...INVOKER, replica: id + 1, ...state },
    }));
    return watch(stories, async () => (elapsedSeconds() < upAtSeconds ? lack : undefined));
  };

  test('a refusal by Docker cuts the stall short', async () => {
    expect(await watchInvokers({}, { log: REFUSAL })).toBe(
      '20 s: stuck while 1 of 2 are up: no such image',
    );
  });

  test.each([
    ['in the invoker that is up', { log: REFUSAL }, {}],
    ['from before the watch', {}, { log: REFUSAL, loggedAtMs: at(-60) }],
  ])('a refusal %s does not', async (_title, first, second) => {
    expect(await watchInvokers(first, second, { upAtSeconds: 60 })).toBe('60 s: passed');
  });

  test.each([
    ['sleeps', {}],
    ['was stopped before the watch began', stopped(-1, 137)],
  ])('the busy first does not hide that it %s', async (_title, second) => {
    expect(await watchInvokers({ isBusy: true, log: 'error: another' }, second)).toBe(
      '70 s: stuck while 1 of 2 are up: bad ***',
    );
  });

  test('it may sleep for long if waiting is known to mend it', async () => {
    expect(await watchInvokers({}, {}, { upAtSeconds: 240, isMending: true })).toBe(
      '240 s: passed',
    );
  });
});

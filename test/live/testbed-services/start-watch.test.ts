import { awaitStart } from '../../../live/testbed-services/start-watch';

const LIMITS = { pollMs: 1, stallMs: 20, refusedStallMs: 5, totalMs: 60_000 };
const SOUND = { id: 'a', service: 'agent', status: 'running', health: 'healthy', restarts: 0 };

/** The container goes through `states`, one for each poll, and stays in the last. */
function watch(
  states,
  { isBusy = false, lacking = undefined, limits = LIMITS, log = 'error: bad s3cret\n' } = {},
) {
  const engine = {
    containers: async () => [{ ...SOUND, ...(states.length > 1 ? states.shift() : states[0]) }],
    isActive: async () => isBusy,
    log: async () => log,
  };
  const start = { services: ['agent'], secrets: ['s3cret'], lacking };
  return awaitStart(engine, start, new AbortController().signal, limits);
}

const STARTING = { health: 'starting' };

test.each([
  [{ status: 'exited', exitCode: 1 }, 'agent exited'],
  [{ status: 'exited', exitCode: 137, ranOutOfMemory: true }, 'agent ran out of memory'],
  [{ status: 'restarting', restarts: 2 }, 'agent keeps restarting'],
  [STARTING, 'stuck while agent is not healthy'],
])('a container that is %j fails the start with its cause', async (state, summary) => {
  await expect(watch([STARTING, state])).rejects.toThrow(`${summary}: bad ***`);
});

test('what is lacking beyond health checks is awaited too', async () => {
  const lacking = async () => ({ service: 'agent', problem: '0 of 2 are up' });
  await expect(watch([{}], { lacking })).rejects.toThrow('stuck while 0 of 2 are up: bad');
});

test('a stall is cut short only if Docker has refused to run a container', async () => {
  const limits = { ...LIMITS, stallMs: 60_000 };
  const log = 'docker: Error response from daemon: no such image';
  await expect(watch([STARTING], { limits, log })).rejects.toThrow(/^stuck .*: no such image/);
  await expect(watch([...Array(30).fill(STARTING), {}], { limits })).resolves.toBeUndefined();
});

test('a busy container may take far longer than a stall, but not for ever', async () => {
  const slow = [...Array(60).fill(STARTING), {}];
  await expect(watch(slow, { isBusy: true })).resolves.toBeUndefined();
  const limits = { ...LIMITS, totalMs: 50 };
  await expect(watch([STARTING], { isBusy: true, limits })).rejects.toThrow(
    'out of time while agent',
  );
});

test.each([
  ['was stopped on purpose', { status: 'exited', exitCode: 143, health: 'unhealthy' }],
  ['is not watched', { service: 'other', status: 'exited', exitCode: 1 }],
  ['has recovered from restarts', { restarts: 5 }],
])('a container that %s fails nothing', async (_title, state) => {
  await expect(watch([state])).resolves.toBeUndefined();
});

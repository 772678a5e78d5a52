import { ViewHealth } from '../../agent/view-health';
import { HiddenCluster, someActions } from '../support/hidden-pools';

function watched(cluster) {
  const logger = { warn: jest.fn(), info: jest.fn() };
  const health = new ViewHealth(() => cluster.view, logger);
  const run = (calls) => {
    cluster.runAtRandom(someActions(4), calls, 5000);
    for (const call of cluster.settled.splice(0)) health.onSettled(call);
  };
  return { health, logger, run };
}

test('a sound cluster gives no warning', () => {
  const { health, logger, run } = watched(new HiddenCluster());
  run(100);
  expect(health.report()).toEqual({ wrongGuesses: 0, invokersWithoutReuse: { count: 0, ids: [] } });
  expect(logger.warn).not.toHaveBeenCalled();
});

test('an invoker that reuses no container is logged once, and reported until it is mended', () => {
  const cluster = new HiddenCluster({ lifetimeMs: 0 });
  const { health, logger, run } = watched(cluster);
  run(100);
  expect(health.report().invokersWithoutReuse).toEqual({ count: 1, ids: [0] });
  expect(logger.warn.mock.calls).toEqual([[{ invoker: 0 }, expect.stringContaining('not reuse')]]);
  cluster.pools[0].truth.lifetimeMs = 610_000;
  run(20);
  expect(health.report().invokersWithoutReuse.count).toBe(0);
});

test('many wrong guesses are logged once, and forgotten after 200 right ones', () => {
  const { health, logger } = watched(new HiddenCluster());
  const settle = (count, initMs) => {
    const call = { invokerId: 0, guessedCold: false, timing: { initMs } };
    for (let index = 0; index < count; index++) health.onSettled(call);
  };
  settle(19, 300);
  expect(logger.warn).not.toHaveBeenCalled();
  settle(11, 300);
  expect(logger.warn.mock.calls).toEqual([[{ wrong: 20, of: 20 }, expect.any(String)]]);
  expect(health.report().wrongGuesses).toBe(30);
  settle(200, 0);
  expect(health.report().wrongGuesses).toBe(0);
});

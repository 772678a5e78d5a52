import { RivalWatch } from '../../agent/rival-watch';
import { aControllerReport } from '../support/reports';

const report = (fields) => ({ ...aControllerReport(), id: '0', ageMs: 0, isLive: true, ...fields });
const rival = { controller: '1', cluster: 'other' };

test('logs a rival once though its report flickers, and logs its end', () => {
  const logger = { error: jest.fn(), info: jest.fn() };
  const watch = new RivalWatch(logger);
  const readings = [{ rival, isLive: false }, { rival }, {}, {}, { rival }, {}, {}, {}, {}];

  const states = readings.map((fields) => {
    watch.read([report(fields)]);
    return Number(watch.isPrefixShared);
  });

  expect(states).toEqual([0, 1, 1, 1, 1, 1, 1, 0, 0]);
  expect(logger.error.mock.calls).toEqual([
    [expect.stringMatching(/controller 1 of another OpenWhisk cluster.*WHISKRANK_REDIS_PREFIX/)],
  ]);
  expect(logger.info).toHaveBeenCalledTimes(1);
});

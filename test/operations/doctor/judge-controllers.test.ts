import { judgeControllers } from '../../../operations/doctor/judge-controllers';
import { controllerReportSchema } from '../../../core/protocol/reports';
import { aControllerReport } from '../../support/reports';

test.each([
  ['other', 'controller 1 of another OpenWhisk cluster'],
  ['same', 'a newer controller 1 of the same cluster'],
  ['unknown', 'of the same cluster or another'],
])('names a rival whose cluster is "%s"', (cluster, words) => {
  const report = controllerReportSchema.parse(
    aControllerReport({ rival: { controller: '1', cluster } }),
  );
  const controller = { state: 'seen', value: report };

  expect([...judgeControllers(controller, [{ ...report, id: '0' }])]).toEqual([
    {
      level: 'problem',
      code: 'shared-prefix',
      message: expect.stringContaining(words),
      remedy: expect.stringContaining('WHISKRANK_REDIS_PREFIX'),
    },
  ]);
});

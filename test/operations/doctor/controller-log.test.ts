import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { readControllerLog } from '../../../operations/doctor/controller-log';
import { scratchFolder } from '../../support/cli';

const folder = scratchFolder();
const BALANCERS = 'org.apache.openwhisk.core.loadBalancer';
const started = (name) => `[INFO] [Controller] loadbalancer initialized: ${name}`;
const thrown = (error) => `Exception in thread "main" java.lang.${error}`;
const MISSING = thrown(`ClassNotFoundException: ${BALANCERS}.WhiskRankBalancer$`);
const GOOD = { start: 'started', balancer: 'WhiskRankBalancer' };

test.each([
  ['nothing', [], { start: 'not-shown' }],
  ['a good start', [started('WhiskRankBalancer'), 'more'], GOOD],
  ['a missing jar', [MISSING], { start: 'jar-missing' }],
  ['a mended start', [MISSING, started('WhiskRankBalancer')], GOOD],
  ['a start that broke since', [started('WhiskRankBalancer'), MISSING], { start: 'jar-missing' }],
  [
    'the other actor library',
    [
      thrown('NoClassDefFoundError: akka/actor/ActorRefFactory'),
      'Caused by: java.lang.ClassNotFoundException: akka.actor.ActorRefFactory',
    ],
    { start: 'wrong-build', error: 'NoClassDefFoundError' },
  ],
  [
    'another Scala',
    [thrown("NoSuchMethodError: 'scala.collection.mutable.ArrayOps scala.Predef$.refArrayOps()'")],
    { start: 'wrong-build', error: 'NoSuchMethodError' },
  ],
  [
    'another interface',
    [thrown('AbstractMethodError')],
    { start: 'wrong-build', error: 'AbstractMethodError' },
  ],
  [
    "another library's trouble",
    [started('WhiskRankBalancer'), 'java.lang.NoClassDefFoundError: org/hyperic/sigar/Sigar'],
    GOOD,
  ],
  [
    'a bad setting, of which only the name is kept',
    ['WhiskRank cannot start: whisk.whiskrank.redis-url (WHISKRANK_REDIS_URL) is not s3cret'],
    { start: 'bad-setting', settings: ['WHISKRANK_REDIS_URL'] },
  ],
  ['FPC at work', [started('FPCPoolBalancer')], { start: 'fpc' }],
  [
    'FPC without etcd',
    [`\tat ${BALANCERS}.FPCPoolBalancer$.instance(FPCPoolBalancer.scala:721)`],
    { start: 'fpc' },
  ],
  ['a start after a huge line', ['x'.repeat(300_000), started('WhiskRankBalancer')], GOOD],
])('a log with %s', async (_, lines, expected) => {
  const path = join(folder, 'controller.log');
  writeFileSync(path, lines.join('\r\n'));
  expect(await readControllerLog(path)).toEqual(expected);
});

test('a log that is not there is bad input', async () => {
  await expect(readControllerLog(join(folder, 'none'))).rejects.toMatchObject({
    name: 'InputError',
    message: expect.stringContaining('ENOENT'),
  });
});

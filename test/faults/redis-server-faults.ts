import { redisTimeMs } from '../../adapters/redis/clock';
import type { Fault } from './fault';
import { untilModelInCharge } from './invariants';
import { until } from './rig';

const HOUR_MS = 3_600_000;
/** That of the collector, and some time for the way. */
const SAMPLE_INTERVAL_MS = 1500;

/** These need a target that runs Redis itself. */
export const REDIS_SERVER_FAULTS: Fault[] = [
  {
    name: 'Redis failed over',
    hasStandby: true,
    async run({ rig, untilCounted, afterwards }) {
      await rig.target.redisServer!.failOver();
      const failedOverAtMs = performance.now();
      rig.wire.reconnect();
      afterwards(() => untilCounted('connection-loss'));
      // The collector and both agents' subscriptions have moved too.
      afterwards(() =>
        until(async () => {
          for (const { invokers } of await rig.statuses()) {
            const sampledAtMs = performance.now() - invokers[0]!.sampleAgeMs;
            expect(sampledAtMs).toBeGreaterThan(failedOverAtMs + SAMPLE_INTERVAL_MS);
          }
        }),
      );
    },
  },
  {
    name: "Redis's clock set back an hour, then forward",
    hasStandby: true,
    async run({ rig }) {
      const server = rig.target.redisServer!;
      server.setClock(-HOUR_MS);
      try {
        expect(Date.now() - (await redisTimeMs(rig.wire.redis))).toBeCloseTo(HOUR_MS, -5);
        await untilModelInCharge(rig, performance.now());
      } finally {
        server.setClock(0);
      }
    },
  },
];

import { STREAM_FIELD } from '../../core/protocol/redis-keys';
import { aControllerReport } from '../support/reports';
import type { Fault, Scene } from './fault';
import { until } from './rig';
import { KEYS } from './wire';

const RIVAL_ID = 'rival';
const RIVAL_REPORT_MS = 250;
const SPARE_BYTES = 8 * 2 ** 20;
const FILLER_BYTES = 2 ** 18;

function untilAgentSaysShared({ rig, agent }: Scene, value: 0 | 1): Promise<void> {
  return until(async () => {
    const metrics = await fetch(`${rig.target.agentUrl(agent)}/metrics`);
    expect(await metrics.text()).toContain(`\nwhiskrank_prefix_shared ${value}\n`);
  });
}

/** What others do to the keys that the plugin uses. */
export const PREFIX_FAULTS: Fault[] = [
  {
    // A plugin that meets a running cluster sends no event, so its reports are all that there is.
    name: 'a second cluster on the prefix',
    async run(scene) {
      const { redis, events } = scene.rig.wire;
      const reporter = setInterval(() => {
        const fields = { atMs: Date.now(), startedAtMs: 1, clusterMarks: ['0@1'] };
        const report = JSON.stringify(aControllerReport(fields));
        redis.hset(KEYS.controllers, RIVAL_ID, report).catch(() => undefined);
      }, RIVAL_REPORT_MS);
      try {
        await untilAgentSaysShared(scene, 1);
        await scene.untilCounted('shared-prefix');
        expect(events.at(-1)!.event).toMatchObject({ type: 'snapshot', inFlight: [] });
      } finally {
        clearInterval(reporter);
        await redis.hdel(KEYS.controllers, RIVAL_ID);
      }
      scene.afterwards(() => untilAgentSaysShared(scene, 0));
    },
  },
  {
    name: 'Redis full of events',
    async run({ rig, untilCounted, afterwards }) {
      const { redis } = rig.wire;
      const bytes = async (field: string) =>
        Number(new RegExp(`^${field}:(\\d+)`, 'm').exec(await redis.info('memory'))![1]);
      const [usedBytes, maxBytes] = [await bytes('used_memory'), await bytes('maxmemory')];
      // In one step, so that the plugin cannot trim before Redis is full.
      const filling = redis.multi();
      for (let added = 0; added < 2 * SPARE_BYTES; added += FILLER_BYTES) {
        filling.xadd(KEYS.eventStream, '*', STREAM_FIELD, 'x'.repeat(FILLER_BYTES));
      }
      await filling.config('SET', 'maxmemory', usedBytes + SPARE_BYTES).exec();
      await untilCounted('connection-loss');
      // Nothing is repaired: the limit stays until the model is back.
      afterwards(async () => {
        const streamBytes = await redis.memory('USAGE', KEYS.eventStream, 'SAMPLES', 0);
        await redis.config('SET', 'maxmemory', maxBytes);
        expect(streamBytes).toBeLessThan(SPARE_BYTES);
      });
    },
  },
];

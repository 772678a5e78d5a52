import { setTimeout as sleep } from 'node:timers/promises';
import type { Fault, Scene } from './fault';
import { untilModelInCharge } from './invariants';
import { until } from './rig';
import { KEYS } from './wire';

const BALLAST_KEY = 'fault-suite:ballast';
const SPARE_BYTES = 8 * 2 ** 20;
/** Past the lease, and long enough for the plugin to retry at its slowest. */
const REDIS_OUTAGE_MS = 2000;
/** A sample counts for three of the collector's one-second intervals. */
const SAMPLE_LIFETIME_MS = 3000;

/** The breaker opens, and the plugin lets go of what the agent held. */
function untilAgentIsMissed({ held, untilCounted }: Scene): Promise<void> {
  return untilCounted('timeout', 'breaker-open', ...(held.length > 0 ? ['agent-silent'] : []));
}

async function untilHeldCallsFellBack({ rig, held }: Scene): Promise<void> {
  if (held.length === 0) return;
  await until(() => {
    const reasons = held.map((id) => rig.wire.placements.get(id)?.fallback);
    expect(reasons.join()).toMatch(/agent-silent|hold-expired/);
  });
}

/** For a fault that no call should notice. */
async function expectModelStaysInCharge({ rig }: Scene): Promise<void> {
  const before = await rig.metrics();
  await untilModelInCharge(rig, performance.now());
  expect((await rig.metrics())['breaker-open']).toBe(before['breaker-open']);
}

export const AGENT_FAULTS: Fault[] = [
  ...(['SIGKILL', 'SIGTERM'] as const).map((signal): Fault => ({
    name: signal === 'SIGKILL' ? 'agent killed' : 'agent restarted',
    concernsHolding: true,
    async run(scene) {
      await scene.rig.stop(scene.agent, signal);
      // A restart does not wait: the new agent may meet what the old one held.
      if (signal === 'SIGKILL') await untilAgentIsMissed(scene);
      await scene.rig.mend(scene.agent);
      scene.afterwards(() => scene.untilCounted('timeout'));
    },
  })),
  {
    name: 'agent frozen',
    concernsHolding: true,
    async run(scene) {
      await scene.rig.freeze(scene.agent);
      await untilAgentIsMissed(scene);
      await scene.rig.mend(scene.agent);
    },
  },
];

export const STANDBY_FAULTS: Fault[] = [
  {
    name: 'agent frozen, with a standby',
    concernsHolding: true,
    hasStandby: true,
    async run(scene) {
      await scene.rig.freeze(scene.agent);
      await scene.untilTakeover();
      await untilHeldCallsFellBack(scene);
      // It wakes in the belief that it is still active.
      await scene.rig.mend(scene.agent);
    },
  },
  {
    name: 'agent killed, with a standby',
    concernsHolding: true,
    hasStandby: true,
    async run(scene) {
      await scene.rig.stop(scene.agent, 'SIGKILL');
      await scene.untilTakeover();
      await untilHeldCallsFellBack(scene);
    },
  },
];

export const REDIS_FAULTS: Fault[] = [
  {
    name: 'Redis killed',
    concernsHolding: true,
    hasStandby: true,
    async run({ rig, untilCounted }) {
      await rig.stop('redis', 'SIGKILL');
      await Promise.all([untilCounted('connection-loss', 'disconnected'), sleep(REDIS_OUTAGE_MS)]);
      await rig.mend('redis');
    },
  },
  {
    name: 'Redis frozen',
    concernsHolding: true,
    hasStandby: true,
    async run({ rig, untilCounted }) {
      await rig.freeze('redis');
      await untilCounted('timeout', 'connection-loss', 'disconnected');
      await rig.mend('redis');
    },
  },
  {
    name: 'Redis flushed',
    concernsHolding: true,
    hasStandby: true,
    async run({ rig, afterwards }) {
      const keys = [KEYS.eventStream, KEYS.lease, KEYS.agents, KEYS.controllers];
      const { redis, events } = rig.wire;
      await until(async () => expect(await redis.exists(keys)).toBe(keys.length));
      const known = events.length;
      await redis.flushall();
      // By which the plugin shows that it has noticed.
      afterwards(() =>
        until(() =>
          expect(events.slice(known).map(({ event }) => event.type)).toContain('snapshot'),
        ),
      );
    },
  },
  {
    name: 'Redis full',
    concernsHolding: true,
    hasStandby: true,
    async run({ rig, untilCounted }) {
      const { redis } = rig.wire;
      const memory = await redis.info('memory');
      const bytes = (field: string) => Number(new RegExp(`^${field}:(\\d+)`, 'm').exec(memory)![1]);
      await redis.config('SET', 'maxmemory', bytes('used_memory') + SPARE_BYTES);
      try {
        await redis.setrange(BALLAST_KEY, 2 * SPARE_BYTES, 'x');
        await expect(redis.append(BALLAST_KEY, 'x')).rejects.toThrow('OOM');
        await Promise.all([untilCounted('dropped-event', 'disconnected'), sleep(REDIS_OUTAGE_MS)]);
      } finally {
        await redis.del(BALLAST_KEY);
        await redis.config('SET', 'maxmemory', bytes('maxmemory'));
      }
    },
  },
];

export const FEED_FAULTS: Fault[] = [
  {
    name: 'Kafka stopped for the agent',
    async run(scene) {
      const status = () => scene.rig.status(scene.agent);
      const untilRecordsCome = async () => {
        const { timingRecords } = (await status()).counters;
        await until(async () => {
          expect((await status()).counters.timingRecords).toBeGreaterThan(timingRecords);
        });
      };
      await untilRecordsCome();
      await scene.rig.stop('kafka-relay', 'SIGKILL');
      await until(async () => expect((await status()).kafka).toBe('unreachable'));
      await expectModelStaysInCharge(scene);
      await scene.rig.mend('kafka-relay');
      scene.afterwards(untilRecordsCome);
    },
  },
  {
    name: 'collector frozen',
    async run(scene) {
      const sampleAgeMs = async () =>
        (await scene.rig.status(scene.agent)).invokers[0]!.sampleAgeMs;
      const untilFresh = () =>
        until(async () => expect(await sampleAgeMs()).toBeLessThan(SAMPLE_LIFETIME_MS));
      await untilFresh();
      await scene.rig.freeze('collector');
      await until(async () => expect(await sampleAgeMs()).toBeGreaterThan(SAMPLE_LIFETIME_MS));
      await expectModelStaysInCharge(scene);
      await scene.rig.mend('collector');
      scene.afterwards(untilFresh);
    },
  },
];

export const CONTROLLER_FAULTS: Fault[] = [
  {
    name: 'controller killed',
    stopsController: true,
    async run({ rig, agent }) {
      // Its acknowledgement will never come, so only the new controller's snapshot frees its slot.
      const orphan = rig.load.send('long');
      await until(() => expect(rig.wire.placements.has(orphan.callId!)).toBe(true));
      await rig.stop('controller', 'SIGKILL');
      const { invokers } = await rig.status(agent);
      expect(invokers.some(({ callsInFlight }) => callsInFlight > 0)).toBe(true);
      await rig.mend('controller');
    },
  },
  {
    name: 'controller restarted',
    concernsHolding: true,
    stopsController: true,
    async run({ rig }) {
      await rig.stop('controller', 'SIGTERM');
      await rig.mend('controller');
    },
  },
];

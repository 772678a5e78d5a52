import { setTimeout as sleep } from 'node:timers/promises';
import type { ControllerMessage } from '../../core/protocol/controller-messages';
import type { Fault, Scene } from './fault';
import { until } from './rig';
import { DEADLINE_MS, INVOKERS } from './target';
import { KEYS } from './wire';

const JUNK = [
  '',
  'not json',
  '{"v":1',
  'null',
  '[]',
  '{"v":1,"type":"unheard-of"}',
  '['.repeat(1e5),
];
const EVENT_TYPES = ['arrived', 'placed', 'completed', 'snapshot'];
const MIN_DUPLICATES = 8;

const answer = (callId: string) => ({ v: 1, type: 'answer', callId, ranked: [0] });

/** Freezes the agent, and replies in its place until `done`. */
async function impersonate(
  { rig, agent }: Scene,
  reply: (callId: string) => Promise<unknown>,
  done: () => Promise<void>,
): Promise<void> {
  const replies: Promise<unknown>[] = [];
  const listener = (event: ControllerMessage) =>
    event.type === 'arrived' && replies.push(reply(event.callId));
  await rig.freeze(agent);
  rig.wire.on('event', listener);
  await done().finally(() => rig.wire.off('event', listener));
  await Promise.all(replies);
  await rig.mend(agent);
}

/** Sends each message, and waits until every agent has dropped exactly that many. */
async function expectDropped(
  { rig }: Scene,
  route: 'event' | 'sample',
  messages: (string | object)[],
): Promise<void> {
  const dropped = async () =>
    (await rig.statuses()).map(({ counters }) => counters.dropped[`bad-${route}`] ?? 0);
  const expected = (await dropped()).map((count) => count + messages.length);
  for (const message of messages) await rig.wire.forge(route, message);
  await until(async () => expect(await dropped()).toEqual(expected));
}

export const ANSWER_FAULTS: Fault[] = [
  {
    name: 'duplicate answers',
    concernsHolding: true,
    async run({ rig: { wire }, held, untilCounted }) {
      const echoed = new Set<string>();
      const echoes: Promise<unknown>[] = [];
      // Once as it was, once for another invoker, and once as a hold of what is already placed.
      const echo = (real: { callId: string; ranked: number[] }) => {
        const ranked = real.ranked.map((id) => (id + 1) % INVOKERS);
        echoed.add(real.callId);
        for (const copy of [real, { ...real, ranked }, { ...real, hold: true }]) {
          echoes.push(wire.forge('answer', copy));
        }
      };
      wire.on('answer', echo);
      await until(() => {
        expect(echoed.size).toBeGreaterThanOrEqual(MIN_DUPLICATES);
        if (held.length > 0) expect(held.some((id) => echoed.has(id))).toBe(true);
      }).finally(() => wire.off('answer', echo));
      await Promise.all(echoes);
      await untilCounted('late-answer');
    },
  },
  {
    name: 'late answers',
    concernsHolding: true,
    async run(scene) {
      const { rig, held, untilCounted } = scene;
      const late = (id: string) =>
        sleep(2 * DEADLINE_MS).then(() => rig.wire.forge('answer', answer(id)));
      // With heartbeats and no release, only their limit ends the holds.
      const beat = () => void rig.wire.forge('answer', { v: 1, type: 'heartbeat' });
      const heart = setInterval(beat, DEADLINE_MS);
      await impersonate(scene, late, async () => {
        await untilCounted('timeout', 'late-answer', ...(held.length > 0 ? ['hold-expired'] : []));
        await Promise.all(held.map(late));
      }).finally(() => clearInterval(heart));
    },
  },
  {
    name: 'malformed and wrong-version answers',
    async run(scene) {
      const { rig, untilCounted } = scene;
      const flaws = [{ v: 2 }, { ranked: 'first' }, { ranked: [-1] }, { ranked: [INVOKERS] }];
      const flawed = new Map<string, object>();
      const reply = (callId: string) => {
        flawed.set(callId, flaws[flawed.size % flaws.length]!);
        return rig.wire.forge('answer', { ...answer(callId), ...flawed.get(callId) });
      };
      for (const junk of JUNK) await rig.wire.forge('answer', junk);
      await untilCounted('bad-message');
      await impersonate(scene, reply, () =>
        until(() => {
          const fates = [...flawed].map(([id, flaw]) => [
            flaw,
            rig.wire.placements.get(id)?.fallback,
          ]);
          for (const flaw of flaws.slice(0, -1)) expect(fates).toContainEqual([flaw, 'bad-answer']);
          expect(fates).toContainEqual([flaws.at(-1), 'no-usable-invoker']);
        }),
      );
    },
  },
];

export const STREAM_FAULTS: Fault[] = [
  {
    name: 'malformed and wrong-version events',
    async run(scene) {
      const { wire } = scene.rig;
      const { event } = wire.events.findLast(({ event }) => event.type === 'placed')!;
      // Were any of these believed, its call would hold a slot for ever.
      const phantom = { ...event, callId: 'phantom', seq: event.seq + 1e6 };
      const flaws = [{ v: 2 }, { invoker: -1 }, { action: null }, { seq: 'next' }];
      await expectDropped(scene, 'event', [
        ...JUNK,
        ...flaws.map((flaw) => ({ ...phantom, ...flaw })),
      ]);
      await wire.redis.xadd(KEYS.eventStream, '*', 'another-field', 'text');
    },
  },
  {
    name: 'duplicate and late events',
    async run({ rig, agent }) {
      const { events } = rig.wire;
      const repeated = async () => (await rig.status(agent)).counters.repeatedEvents;
      const ofEachType = (from: typeof events) =>
        EVENT_TYPES.flatMap(
          (type) => from.findLast(({ event }) => event.type === type)?.text ?? [],
        );
      const { epoch } = events.at(-1)!.event;
      const current = ofEachType(events.filter(({ event }) => event.epoch === epoch));
      const expected = (await repeated()) + EVENT_TYPES.length;
      for (const text of current) await rig.wire.forge('event', text);
      await until(async () => expect(await repeated()).toBe(expected));

      // From before the controller's restart, if there has been one, with the placement last.
      const earlier = ofEachType(events.filter(({ event }) => event.epoch !== epoch));
      for (const text of earlier.reverse()) await rig.wire.forge('event', text);
    },
  },
  {
    name: 'late, duplicate, malformed and wrong-version samples',
    async run(scene) {
      const { wire } = scene.rig;
      const old = JSON.parse(wire.firstSample!);
      for (const sample of [old, old, { ...old, invoker: 99 }]) await wire.forge('sample', sample);
      const flaws = [{ v: 2 }, { cores: 0 }, { metrics: {} }, { invoker: 'first' }];
      await expectDropped(scene, 'sample', [
        ...JUNK,
        ...flaws.map((flaw) => ({ ...old, ...flaw })),
      ]);
    },
  },
];

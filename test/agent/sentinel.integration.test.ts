import { createLogger } from '../../adapters/process/logger';
import { pause } from '../../adapters/process/pause';
import { eventually } from '../../benchmarks/support/eventually';
import { runCollector } from '../../collector/collector';
import { readCollectorConfig } from '../../collector/config';
import { someInvokers } from '../support/cluster';
import { PlayedController, startAgent } from '../support/played-controller';
import { ask, startSentinelGroup, type SentinelGroup } from '../support/servers/sentinels';

const CALL_INTERVAL_MS = 10;
let cleanUps: (() => unknown)[] = [];

afterEach(async () => {
  for (const cleanUp of cleanUps.reverse()) await cleanUp();
  cleanUps = [];
});

/** Sends calls until it is stopped. Each is completed when the next arrives. */
function keepCalling(controller: PlayedController, name: string): () => Promise<void> {
  const stopping = new AbortController();
  const calling = (async () => {
    for (let count = 0; !stopping.signal.aborted; count++) {
      const callId = `${name}-${count}`;
      // As with the plugin, a Redis that does not reply holds up no call.
      for (const sent of [controller.arrive(callId), controller.place(callId, 0)]) {
        sent.catch(() => undefined);
      }
      await pause(CALL_INTERVAL_MS, stopping.signal);
      controller.complete(callId, 0).catch(() => undefined);
    }
  })();
  const stop = (): Promise<void> => (stopping.abort(), calling);
  cleanUps.push(() => stop().then(() => controller.close()));
  return stop;
}

function startCollector(url: string): void {
  const stopping = new AbortController();
  const config = readCollectorConfig({
    WHISKRANK_REDIS_URL: url,
    WHISKRANK_INVOKER_ID: '0',
    WHISKRANK_SAMPLE_INTERVAL_MS: '250',
  });
  const collecting = runCollector(config, createLogger('test', 'silent'), stopping.signal);
  cleanUps.push(() => (stopping.abort(), collecting));
}

const answeredBy = ({ messages }: PlayedController): string[] =>
  messages.filter(({ type }) => type === 'answer').map(({ callId }) => callId);

test.each<[string, NodeJS.Signals, (group: SentinelGroup) => unknown]>([
  ['frozen', 'SIGKILL', ({ primary }) => process.kill(primary.pid, 'SIGSTOP')],
  ['cut off', 'SIGSTOP', (group) => group.cutOffPrimary()],
])(
  'an agent under load and a collector leave a primary that is %s, after %s to the first sentinel',
  async (_, signal, breakPrimary) => {
    const group = await startSentinelGroup();
    cleanUps.push(group.stop);
    process.kill(group.sentinels[0].pid, signal);
    const before = await new PlayedController(group.urlOf(group.primary)).connect(someInvokers(2));
    const stopCallingBefore = keepCalling(before, 'before');
    const agent = await startAgent(group.url, { WHISKRANK_POLICY: 'hiku' });
    cleanUps.push(() => agent.stop());
    startCollector(group.url);
    await eventually(() => expect(answeredBy(before)).not.toEqual([]));

    await breakPrimary(group);
    await group.awaitFailover();
    await stopCallingBefore();
    // The plugin's own way to the new primary is for the bridge's SentinelFailoverTest.
    const after = new PlayedController(group.urlOf(group.replica));
    after.seq = before.seq;
    const stopCallingAfter = keepCalling(await after.connect(someInvokers(2)), 'after');
    await eventually(() => expect(answeredBy(after).join()).toContain('after-'));
    // Once the agent listens on the new primary, a sample shows that the collector is there too.
    const listeners = () => after.client.pubsub('NUMSUB', 'whiskrank:samples');
    await eventually(async () => expect(await listeners()).toEqual(['whiskrank:samples', 1]));
    const { samples } = agent.counters;
    await eventually(() => expect(agent.counters.samples).toBeGreaterThan(samples));
    await stopCallingAfter();

    await eventually(() => expect([...agent.dispatcher.view.callsInFlight()]).toEqual([]));
    expect(agent.ready).toBe(true);
    expect(answeredBy(after)).toEqual([...new Set(answeredBy(after))]);
    expect(await ask(group.urlOf(group.replica), 'exists', 'whiskrank:lease')).toBe(1);
  },
);

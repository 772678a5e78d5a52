import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { createLogger } from '../../adapters/process/logger';
import { AgentCounters } from '../../agent/counters';
import { Dispatcher } from '../../agent/dispatcher';
import { TrajectoryLog } from '../../agent/trajectory-log';
import type { PolicyDefinition } from '../../core/policies/policy';
import type { ClusterEvent } from '../../core/protocol/events';
import type { PlaceCommand } from '../../core/scheduling/commands';
import type { Commands } from '../../core/scheduling/scheduler';
import { andThen } from '../../lib/awaitable';
import { Random } from '../../lib/random';
import { Episode } from '../../simulator/episode';
import type { Scenario } from '../../workloads/scenario';
import type { Workload } from '../../workloads/workload';

const EPISODE_GAP_MS = 3_600_000;
/** A simulation never yields to the event loop, so the log gets this long to write after each. */
const WRITING_MS = 50;

/** Has the agent's own dispatcher and log serve simulated clusters, on the simulator's clock. */
export async function serveSimulated(options: {
  scenario: Scenario;
  workloads: readonly Workload[];
  policy: PolicyDefinition;
  exploration: number;
  logFolder: string;
}): Promise<void> {
  const { scenario, workloads, policy, exploration, logFolder } = options;
  const logger = createLogger('agent', 'silent');
  const counters = new AgentCounters(logger);
  const log = new TrajectoryLog(logFolder, 1024, counters.dropped);
  for (const [episode, workload] of workloads.entries()) {
    let nowMs = 0;
    let commands: PlaceCommand[] = [];
    const prefix = `${episode}-`;
    const dispatcher = new Dispatcher({
      ...{ policy, exploration, counters, logger, guardRatio: 0 },
      listeners: [log, { onDecision: (command) => commands.push(command) }],
      nowMs: () => nowMs,
      send: () => undefined,
      command: () => undefined,
    });
    await dispatcher.setActive(true);
    const feed = (original: ClusterEvent, atMs: number): void | Promise<void> => {
      nowMs = episode * EPISODE_GAP_MS + atMs;
      const event =
        'callId' in original ? { ...original, callId: prefix + original.callId } : original;
      if (event.type === 'timer') return dispatcher.passTime(nowMs);
      if ('seq' in event)
        return dispatcher.onEntry({ id: '', atMs: nowMs, text: JSON.stringify(event) });
      dispatcher.view.apply(event, nowMs);
    };
    const withOwnId = (command: PlaceCommand): PlaceCommand => {
      const callId = command.arrival.callId.slice(prefix.length);
      return { ...command, arrival: { ...command.arrival, callId } };
    };
    const scheduler = {
      handle(event: ClusterEvent, atMs: number): Commands {
        const placed = (commands = []);
        return andThen(feed(event, atMs), () => placed.map(withOwnId));
      },
    };
    const random = new Random('served', episode);
    const reads = policy.create(random);
    await new Episode({ cluster: scenario, workload, policy: reads, random, scheduler }).run();
    await sleep(WRITING_MS);
  }
  await log.close();
  assert.deepEqual(counters.dropped.toJSON(), {});
}

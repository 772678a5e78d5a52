import { setTimeout as sleep } from 'node:timers/promises';
import { Load } from './load';
import { Stalls } from './stalls';
import { AGENTS, type AgentName, type Part, type Target } from './target';
import { Wire } from './wire';

/** Only ends a wait that hangs. The bounds are checked afterwards, on recorded times. */
const PATIENCE_MS = 30_000;
const START_PATIENCE_MS = 300_000;
const POLL_MS = 40;
const REQUEST_TIMEOUT_MS = 10_000;
const METRIC_LINE =
  /^(?:counter|gauge)_loadbalancer_(\w+)\{(?:(?:reason|kind)="(.+?)")?.*\} (.+)$/gm;

export interface AgentStatus {
  ready: boolean;
  role: 'active' | 'standby';
  policy: string;
  kafka: string;
  heldCalls: number;
  counters: { timingRecords: number; repeatedEvents: number; dropped: Record<string, number> };
  invokers: { id: number; unreservedMb: number; callsInFlight: number; sampleAgeMs: number }[];
}

/** Like `eventually`, but it keeps asking often, because the moment of success is measured. */
export async function until<T>(check: () => T | Promise<T>, timeoutMs = PATIENCE_MS): Promise<T> {
  for (const endMs = performance.now() + timeoutMs; ; await sleep(POLL_MS)) {
    try {
      return await check();
    } catch (error) {
      if (performance.now() > endMs) throw error;
    }
  }
}

async function get(url: string): Promise<string> {
  const response = await fetch(url, { signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS) });
  if (!response.ok) throw new Error(`${url} answered ${response.status}`);
  return response.text();
}

/** A target with the instruments on it. It remembers what is broken, so that it can mend that. */
export class Rig {
  readonly stalls = new Stalls();
  readonly load: Load;
  readonly wire: Wire;
  private readonly stopped = new Set<Part>(['second-agent']);
  private readonly frozen = new Set<Part>();

  constructor(readonly target: Target) {
    this.load = new Load(target);
    this.wire = new Wire(target.redisUrl);
  }

  get agents(): AgentName[] {
    return AGENTS.filter((agent) => !this.stopped.has(agent) && !this.frozen.has(agent));
  }

  async status(agent: AgentName): Promise<AgentStatus> {
    return JSON.parse(await get(`${this.target.agentUrl(agent)}/status`));
  }

  statuses(): Promise<AgentStatus[]> {
    return Promise.all(this.agents.map((agent) => this.status(agent)));
  }

  /** The plugin's counters by their reason or kind, and the controller's gauges by their name. */
  async metrics(): Promise<Record<string, number>> {
    const lines = (await get(`${this.target.api.url}/metrics`)).matchAll(METRIC_LINE);
    return Object.fromEntries([...lines].map(([, name, tag, value]) => [tag ?? name, +value!]));
  }

  /** Waits until every agent is ready and exactly one is active, and gives that one. */
  activeAgent(): Promise<AgentName> {
    return until(async () => {
      const statuses = await this.statuses();
      expect(statuses.filter(({ ready }) => !ready)).toEqual([]);
      const active = this.agents.filter((_, index) => statuses[index]!.role === 'active');
      expect(active).toHaveLength(1);
      return active[0]!;
    });
  }

  async stop(part: Part, signal: 'SIGKILL' | 'SIGTERM'): Promise<void> {
    this.stopped.add(part);
    await this.target.stop(part, signal);
  }

  async freeze(part: Part): Promise<void> {
    this.frozen.add(part);
    await this.target.freeze(part);
  }

  /** Thaws or starts the part, and returns as soon as it is seen to answer. */
  async mend(part: Part): Promise<void> {
    if (this.frozen.delete(part)) return this.target.thaw(part);
    if (!this.stopped.delete(part)) return;
    await this.target.start(part);
    await until(() => this.probe(part), START_PATIENCE_MS);
  }

  /** Mends what a failed test has left broken, and leaves a standby running or not. */
  async reset(hasStandby: boolean): Promise<void> {
    for (const part of [...this.frozen, ...this.stopped]) {
      if (this.frozen.has(part) || !part.endsWith('agent')) await this.mend(part);
    }
    for (const agent of AGENTS) {
      if (this.agents.length < (hasStandby ? 2 : 1)) await this.mend(agent);
    }
    const active = await this.activeAgent();
    for (const agent of this.agents) {
      if (!hasStandby && agent !== active) await this.stop(agent, 'SIGKILL');
    }
  }

  async close(): Promise<void> {
    this.stalls.stop();
    this.wire.close();
    await this.load.stop();
  }

  private async probe(part: Part): Promise<void> {
    if (part === 'first-agent' || part === 'second-agent') await this.status(part);
    if (part === 'redis') expect(this.wire.redis.status).toBe('ready');
    if (part === 'controller') {
      expect(Number(await get(`${this.target.api.url}/invokers/healthy/count`))).toBeGreaterThan(0);
    }
  }
}

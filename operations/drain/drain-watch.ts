import { pollUntil } from '../../adapters/process/pause';
import { redisTimeMs } from '../../adapters/redis/clock';
import type { Redis } from '../../adapters/redis/redis';
import { readReports, type Reports } from '../../adapters/redis/reports';
import type { DrainReport } from '../../core/protocol/drains';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { CONFIRM_WITHIN_MS, READ_WITHIN_MS } from '../../core/protocol/reports';
import { InputError } from '../../lib/input-error';
import { printable } from '../../lib/printable';

/** A controller that has been silent for less may only have lost Redis, and still be sending calls. */
const GONE_AFTER_MS = 60_000;

/** What the controllers and the agents say of one invoker. */
export interface Sighting {
  /** From each controller that has reported on it lately enough. */
  readonly reports: readonly DrainReport[];
  /** The ids of the other controllers. */
  readonly silent: readonly string[];
  readonly agents: Reports['agents'];
  /** Since a controller last started or fell silent. Nobody counts its calls from before then. */
  readonly countedForMs: number;
}

/** Follows what every controller says of one invoker. */
export class DrainWatch {
  /** One that falls silent meanwhile is still waited for. */
  private readonly controllers = new Set<string>();

  private constructor(
    private readonly redis: Redis,
    private readonly keys: RedisKeys,
    private readonly id: number,
  ) {}

  /** Refuses unless there are controllers, and each can follow a drain. */
  static async open(redis: Redis, keys: RedisKeys, id: number): Promise<DrainWatch> {
    const { controllers, unreadable } = await readReports(redis, keys);
    if (unreadable.length > 0) {
      throw new InputError(
        `this version cannot read the reports of ${printable(unreadable.join(', '))}; install the same one everywhere`,
      );
    }
    const live = controllers.filter(({ isLive }) => isLive);
    if (live.length === 0) {
      throw new InputError(
        'no controller is reporting to this Redis and prefix; run `whiskrank doctor`',
      );
    }
    const unable = live.filter(({ drains }) => !drains).map((report) => report.id);
    if (unable.length > 0) {
      throw new InputError(
        `${controllersText(unable)} cannot follow a drain; upgrade its plugin, or let its Redis user read ${keys.drains}`,
      );
    }
    return new DrainWatch(redis, keys, id);
  }

  /**
   * Waits until all controllers have reported since `afterMs` from now, and `isDone`. At the
   * deadline it gives the last sighting, whatever that shows.
   */
  async until(
    isDone: (sighting: Sighting) => boolean,
    timeoutMs: number,
    afterMs = READ_WITHIN_MS,
  ): Promise<Sighting> {
    const sinceMs = (await redisTimeMs(this.redis)) + afterMs;
    return pollUntil(
      () => this.look(sinceMs),
      (sighting) => sighting.silent.length === 0 && isDone(sighting),
      Math.max(timeoutMs, afterMs + CONFIRM_WITHIN_MS),
    );
  }

  private async look(sinceMs: number): Promise<Sighting> {
    const { controllers, agents } = await readReports(this.redis, this.keys);
    const heard = new Map<string, DrainReport>();
    for (const { id, ageMs, atMs, isLive, drains } of controllers) {
      if (ageMs < GONE_AFTER_MS) this.controllers.add(id);
      const report = drains?.find((drain) => drain.id === this.id);
      if (report && isLive && atMs >= sinceMs) heard.set(id, report);
    }
    const silent = [...this.controllers].filter((id) => !heard.has(id));
    const countedForMs = Math.min(
      ...controllers.map(({ isLive, ageMs, uptimeMs = Infinity }) => (isLive ? uptimeMs : ageMs)),
    );
    return { reports: [...heard.values()], silent, agents, countedForMs };
  }
}

/** Undefined if every controller has reported. */
export function silenceOf({ silent }: Sighting): string | undefined {
  if (silent.length === 0) return undefined;
  return `${controllersText(silent)} has not confirmed it (run \`whiskrank doctor\`; one that was removed is forgotten after ${GONE_AFTER_MS / 1000} s)`;
}

function controllersText(ids: readonly string[]): string {
  return `controller ${printable(ids.join(', '))}`;
}

import { EventEmitter, once } from 'node:events';
import type { ConnectionOptions as TlsOptions } from 'node:tls';
import { messageOf } from '../../lib/input-error';
import type { Logger } from '../process/logger';
import { pause } from '../process/pause';
import { SentinelClient, type SentinelAnswer } from './sentinel-client';
import { formatEndpoint, type Endpoint, type SentinelUrl } from './sentinel-url';

const POLL_INTERVAL_MS = 500;
/** How long the first answer waits for the others, in case its sentinel has missed a failover. */
const FIRST_ANSWER_GRACE_MS = 250;
/**
 * An answer outlasts a short loss of its sentinel, so that an outdated one cannot lead back to an
 * old primary. It does not last for ever, because sentinels that are set up anew start at epoch 0.
 */
const ANSWER_LIFETIME_MS = 10_000;

interface Events {
  found: [];
  moved: [primary: Endpoint];
  /** No primary is known yet, and every sentinel has failed. The watch goes on. */
  unanswered: [error: Error];
}

/**
 * Keeps asking all the sentinels where the primary is, and believes the newest answer. The client
 * library's own support asks them in turn and believes the first, so a frozen sentinel delays it and
 * a cut-off one misleads it. It also hears of a failover only by a message that it can miss.
 */
export class PrimaryWatch extends EventEmitter<Events> {
  private readonly clients: readonly SentinelClient[];
  private readonly answers = new Map<SentinelClient, SentinelAnswer & { atMs: number }>();
  private readonly problems = new Map<SentinelClient, string>();
  private readonly stopping = new AbortController();
  private graceTimer: NodeJS.Timeout | undefined;
  private current: Endpoint | undefined;

  constructor(
    private readonly url: SentinelUrl,
    tls: TlsOptions | undefined,
    private readonly logger: Logger,
  ) {
    super();
    this.clients = url.sentinels.map((endpoint) => new SentinelClient(endpoint, url, tls));
    for (const client of this.clients) void this.follow(client);
  }

  /** The last one named, even if no sentinel answers now. It waits for the first, or for `stop`. */
  async primary(): Promise<Endpoint | undefined> {
    const { signal } = this.stopping;
    if (!this.current) await once(this, 'found', { signal }).catch(() => undefined);
    return this.current;
  }

  stop(): void {
    this.stopping.abort();
    clearTimeout(this.graceTimer);
    for (const client of this.clients) client.close();
  }

  private async follow(client: SentinelClient): Promise<void> {
    const { signal } = this.stopping;
    do {
      const outcome = await client.ask().catch(messageOf);
      if (signal.aborted) return;
      if (typeof outcome === 'string') this.noteProblem(client, outcome);
      else this.noteAnswer(client, outcome);
      this.review();
    } while (await pause(POLL_INTERVAL_MS, signal));
  }

  private noteAnswer(client: SentinelClient, answer: SentinelAnswer): void {
    this.answers.set(client, { ...answer, atMs: performance.now() });
    if (!this.problems.delete(client)) return;
    this.logger.info({ sentinel: formatEndpoint(client.endpoint) }, 'a sentinel answers again');
  }

  private noteProblem(client: SentinelClient, reason: string): void {
    if (!this.problems.has(client)) {
      const sentinel = formatEndpoint(client.endpoint);
      this.logger.warn({ sentinel, reason }, 'cannot use a sentinel');
    }
    this.problems.set(client, reason);
  }

  private review(): void {
    const { clients, answers, problems } = this;
    const hasHeardAll = clients.every((client) => answers.has(client) || problems.has(client));
    if (this.current || (hasHeardAll && answers.size > 0)) {
      this.adoptNewest();
    } else if (answers.size > 0) {
      this.graceTimer ??= setTimeout(() => this.adoptNewest(), FIRST_ANSWER_GRACE_MS);
    } else if (hasHeardAll) {
      const reasons = clients.map((one) => `${formatEndpoint(one.endpoint)}: ${problems.get(one)}`);
      const message = `no sentinel names the primary ${this.url.primaryName}: ${reasons.join('; ')}`;
      this.emit('unanswered', new Error(message));
    }
  }

  private adoptNewest(): void {
    const oldestMs = performance.now() - ANSWER_LIFETIME_MS;
    const recent = [...this.answers.values()].filter(({ atMs }) => atMs >= oldestMs);
    const newestEpoch = Math.max(...recent.map(({ configEpoch }) => configEpoch));
    const named = recent.filter(({ configEpoch }) => configEpoch === newestEpoch);
    const before = this.current && formatEndpoint(this.current);
    // Sentinels may name one server in different ways, which must not count as a failover.
    if (!named[0] || named.some(({ primary }) => formatEndpoint(primary) === before)) return;
    this.current = named[0].primary;
    if (before) this.emit('moved', this.current);
    else this.emit('found');
  }
}

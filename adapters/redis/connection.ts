import { Redis, type Command, type RedisOptions } from 'ioredis';
import { messageOf } from '../../lib/input-error';
import type { Logger } from '../process/logger';

export const COMMAND_TIMEOUT_MS = 2000;
const MAX_RECONNECT_DELAY_MS = 1000;
const ROLE_CHECK_INTERVAL_MS = 1000;
const MAX_REASONS_PER_OUTAGE = 8;
const NO_REASON = 'the connection is closed';
/**
 * Replies after which only a new connection can help. A demotion ends a blocked read with
 * UNBLOCKED, and before Redis 7 a script's error has the code in its middle.
 */
const UNFIT_REPLY =
  /^(UNBLOCKED|MASTERDOWN|LOADING|NOAUTH|WRONGPASS|ERR invalid password|ERR max number)\b|(^|-)READONLY\b/;

export interface ConnectionOptions {
  /** It then speaks RESP3, in which a subscriber may still ask for the server's role. */
  readonly subscribes?: boolean;
  readonly acceptsReplica?: boolean;
}

/**
 * A connection that reconnects for ever and never queues: during an outage commands fail at once,
 * with the outage's reason, because an answer or a sample that arrives late is worse than none.
 * It is ready only on a primary. A demoted one keeps its clients, and serves their reads and
 * publishes without complaint, while the address already leads to its successor.
 */
export class RedisConnection extends Redis {
  /** Why the connection was last lost or refused, in the server's own words if it gave any. */
  outageReason = NO_REASON;
  private readonly loggedReasons = new Set<string>();
  private readonly acceptsReplica: boolean;

  constructor(
    /** A URL, or the client's own options for reaching the server. */
    server: string | RedisOptions,
    { tls, subscribes, acceptsReplica = false }: ConnectionOptions & Pick<RedisOptions, 'tls'>,
    private readonly logger: Logger,
  ) {
    // The client merges a URL and objects of options alike, though its types allow only the URL.
    super(server as string, {
      ...(tls && { tls }),
      // With Redis 5, which has no RESP3, the client goes back to RESP2.
      protocol: subscribes ? 3 : 2,
      maintNotifications: 'disabled',
      // The client ignores errors in reply to this, and a server that refuses says why only once.
      disableClientInfo: true,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      maxRetriesPerRequest: 0,
      connectTimeout: COMMAND_TIMEOUT_MS,
      // The watchdog: a connection that owes a reply and stays silent is dropped and made anew.
      // That fails its commands too, at less cost than a timer for each.
      socketTimeout: COMMAND_TIMEOUT_MS,
      retryStrategy: (attempt) => Math.min(attempt * 100, MAX_RECONNECT_DELAY_MS),
    });
    this.acceptsReplica = acceptsReplica;
    this.on('error', (error: Error & { command?: { name: string } }) => {
      // The client would carry on in database 0, which may be another cluster's.
      if (error.command?.name === 'select') this.disconnect(true);
      this.noteOutage(error);
    });
    this.on('ready', () => {
      if (this.loggedReasons.size > 0) logger.info('Redis is reachable again');
      this.loggedReasons.clear();
      this.outageReason = NO_REASON;
      const check = (): void => void this.confirmPrimary().catch(() => undefined);
      const timer = setInterval(check, ROLE_CHECK_INTERVAL_MS).unref();
      this.once('close', () => clearInterval(timer));
    });
  }

  /** Rejects, and connects anew, if the server has become a replica. */
  async confirmPrimary(): Promise<void> {
    // Only on Redis 5. There a replica's subscribers still hear what its primary publishes.
    if (this.mode === 'subscriber') return;
    await this.info('replication').catch((error: unknown) => {
      // A user who may not ask learns of a demotion from the first refused write.
      if (!messageOf(error).startsWith('NOPERM')) throw error;
    });
  }

  override sendCommand(command: Command, stream?: Parameters<Redis['sendCommand']>[1]): unknown {
    if (this.status === 'connect') this.writeInOnePiece();
    this.explainFailure(command);
    // The client sends INFO before it calls a connection ready, so this covers that moment too.
    if (command.name === 'info') this.refuseUnfitServer(command);
    return super.sendCommand(command, stream);
  }

  /**
   * A server that refuses a client gives its reason and closes. A second write would then fail
   * with EPIPE, and close the socket before the reason has been read.
   */
  private writeInOnePiece(): void {
    const socket = this.stream;
    socket.cork();
    process.nextTick(() => socket.uncork());
  }

  private explainFailure(command: Command): void {
    const { reject } = command;
    command.reject = (error) => {
      const isReply = error.name === 'ReplyError';
      // Report the outage's first reason. A later reply only echoes it, as NOAUTH does after
      // WRONGPASS.
      if (isReply ? this.stream.destroyed : this.status !== 'ready' || !this.stream.writable) {
        return reject(new Error(this.outageReason));
      }
      // The client would take this for a password that is not needed, and go on with its login.
      if (error.message.startsWith('DENIED')) return this.drop(error);
      if (UNFIT_REPLY.test(error.message)) this.drop(error);
      reject(error);
    };
  }

  private refuseUnfitServer(info: Command): void {
    const { resolve } = info;
    info.resolve = (reply: unknown) => {
      const reason = this.unfitnessIn(String(reply));
      if (!reason) return resolve(reply);
      const error = new Error(reason);
      this.drop(error);
      info.reject(error);
    };
  }

  private unfitnessIn(info: string): string | undefined {
    // Otherwise the client would wait, without a word, for Redis to finish loading.
    if (/^loading:1/m.test(info)) return 'LOADING Redis is loading the dataset in memory';
    if (/^redis_mode:sentinel/m.test(info))
      return 'this is a sentinel, which needs a redis+sentinel:// URL';
    if (this.acceptsReplica || !/^role:slave/m.test(info)) return undefined;
    return 'READONLY this Redis is a replica, and WhiskRank needs its primary';
  }

  protected drop(error: Error): void {
    this.noteOutage(error);
    this.stream.destroy(error);
  }

  private noteOutage(error: Error & { code?: string }): void {
    // A server that has given its reason then resets the connection, which adds nothing.
    const isReset = error.code === 'EPIPE' || error.code === 'ECONNRESET';
    if (isReset && this.loggedReasons.size > 0) return;
    // Keep only the message, because the error object of a failed login carries the password.
    const reason = (this.outageReason = messageOf(error));
    if (this.loggedReasons.has(reason) || this.loggedReasons.size >= MAX_REASONS_PER_OUTAGE) return;
    this.loggedReasons.add(reason);
    this.logger.warn({ reason }, 'Redis is unreachable');
  }
}

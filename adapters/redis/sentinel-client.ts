import type { ConnectionOptions as TlsOptions } from 'node:tls';
import { Redis } from 'ioredis';
import { z } from 'zod';
import { messageOf } from '../../lib/input-error';
import { connectorTo } from './connector';
import { MAX_PORT, type Endpoint, type SentinelUrl } from './sentinel-url';

const TIMEOUT_MS = 2000;

const replySchema = z.object({
  configEpoch: z.coerce.number().int(),
  address: z.tuple([z.string().min(1), z.coerce.number().int().min(1).max(MAX_PORT)]),
});

export interface SentinelAnswer {
  readonly primary: Endpoint;
  /** Each failover raises it, so of two answers the one with the higher epoch is the newer. */
  readonly configEpoch: number;
}

/** Asks one sentinel where the primary is, on a connection that it makes anew when it is lost. */
export class SentinelClient {
  private readonly redis: Redis;
  private connectionError: Error | undefined;

  constructor(
    readonly endpoint: Endpoint,
    private readonly url: SentinelUrl,
    tls: TlsOptions | undefined,
  ) {
    this.redis = new Redis({
      // With no time to close, or a frozen sentinel would keep a command from exiting.
      Connector: connectorTo(() => endpoint, tls, 0),
      ...url.sentinelLogin,
      tls,
      protocol: 2,
      maintNotifications: 'disabled',
      // A sentinel's user then needs no right but those to the two questions.
      disableClientInfo: true,
      enableReadyCheck: false,
      lazyConnect: true,
      retryStrategy: null,
      enableOfflineQueue: false,
      autoResendUnfulfilledCommands: false,
      connectTimeout: TIMEOUT_MS,
      socketTimeout: TIMEOUT_MS,
    });
    // A failed command says only that the connection is closed, and this event says why.
    this.redis.on('error', (error: Error) => (this.connectionError ??= error));
  }

  /** Its error is safe to log. */
  async ask(): Promise<SentinelAnswer> {
    this.connectionError = undefined;
    try {
      if (this.redis.status !== 'ready') await this.redis.connect();
      return await this.readAnswer();
    } catch (error) {
      // Keep only the message, because the error object of a failed login carries the password.
      throw new Error(this.redact(messageOf(this.connectionError ?? error)));
    }
  }

  close(): void {
    this.redis.disconnect();
  }

  /**
   * While a sentinel leads a failover, MASTER gives the new epoch with the old address. So the
   * address comes from the second question, whose answer is never older than that epoch.
   */
  private async readAnswer(): Promise<SentinelAnswer> {
    const { primaryName } = this.url;
    const [state, address] = await Promise.all([
      this.redis.call('sentinel', 'master', primaryName),
      this.redis.call('sentinel', 'get-master-addr-by-name', primaryName),
    ]);
    const fields = Array.isArray(state) ? state : [];
    const configEpoch: unknown = fields[fields.indexOf('config-epoch') + 1];
    const reply = replySchema.safeParse({ configEpoch, address }).data;
    if (!reply) throw new Error("its reply is not a sentinel's");
    const [host, port] = reply.address;
    return { primary: { host, port }, configEpoch: reply.configEpoch };
  }

  /** Redis quotes the arguments of a command that it does not know, those of AUTH included. */
  private redact(message: string): string {
    const { password } = this.url.sentinelLogin;
    return password ? message.replaceAll(password, '***') : message;
  }
}

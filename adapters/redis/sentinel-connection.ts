import type { ConnectionOptions as TlsOptions } from 'node:tls';
import type { Logger } from '../process/logger';
import { RedisConnection, type ConnectionOptions } from './connection';
import { connectorTo } from './connector';
import { PrimaryWatch } from './primary-watch';
import { formatEndpoint, type SentinelUrl } from './sentinel-url';

/**
 * A connection to the primary that the sentinels name. It leaves a server as soon as they name
 * another, because a primary that is cut off from them goes on serving and is never demoted.
 */
export class SentinelConnection extends RedisConnection {
  private readonly primaryWatch: PrimaryWatch;

  constructor(url: SentinelUrl, options: ConnectionOptions & { tls?: TlsOptions }, logger: Logger) {
    const tls = url.usesTls ? { ...options.tls } : undefined;
    const watch = new PrimaryWatch(url, tls, logger);
    const Connector = connectorTo(() => watch.primary(), tls);
    const server = { ...url.redisLogin, db: url.database, Connector };
    super(server, { ...options, tls }, logger);
    this.primaryWatch = watch;
    watch.on('unanswered', (error) => this.emit('error', error));
    watch.on('moved', (primary) =>
      this.drop(new Error(`the sentinels name a new primary, ${formatEndpoint(primary)}`)),
    );
  }

  override disconnect(reconnect = false): void {
    super.disconnect(reconnect);
    if (!reconnect) this.primaryWatch.stop();
  }
}

import { createConnection, type Socket } from 'node:net';
import { connect as connectSecurely, type ConnectionOptions as TlsOptions } from 'node:tls';
import { AbstractConnector, type RedisOptions } from 'ioredis';
import type { PrimaryWatch } from './primary-watch';

/** The client library's default for how long a server may take to close its side. */
const DISCONNECT_TIMEOUT_MS = 2000;

/** For the client's option `Connector`: each socket goes to the primary of that moment. */
export function primaryConnector(
  watch: PrimaryWatch,
  tls: TlsOptions | undefined,
): RedisOptions['Connector'] {
  return class extends AbstractConnector {
    constructor() {
      super(DISCONNECT_TIMEOUT_MS);
    }

    async connect(): Promise<Socket> {
      this.connecting = true;
      const primary = await watch.primary();
      // By these words the client knows that it was closed on purpose, and reports no error.
      if (!primary || !this.connecting) throw new Error('Connection is closed.');
      this.stream = tls ? connectSecurely({ ...primary, ...tls }) : createConnection(primary);
      return this.stream;
    }
  };
}

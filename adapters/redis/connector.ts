import { createConnection, type Socket } from 'node:net';
import { connect as connectSecurely, type ConnectionOptions as TlsOptions } from 'node:tls';
import { AbstractConnector, type RedisOptions } from 'ioredis';
import { sharedLookup } from '../network/shared-lookup';
import type { Endpoint } from './sentinel-url';

/** The client library's default for how long a server may take to close its side. */
const DISCONNECT_TIMEOUT_MS = 2000;

/** For the client's option `Connector`: each socket goes where `locate` says at that moment. */
export function connectorTo(
  locate: () => Endpoint | Promise<Endpoint | undefined>,
  tls: TlsOptions | undefined,
  disconnectTimeoutMs = DISCONNECT_TIMEOUT_MS,
): RedisOptions['Connector'] {
  return class extends AbstractConnector {
    constructor() {
      super(disconnectTimeoutMs);
    }

    async connect(): Promise<Socket> {
      this.connecting = true;
      const endpoint = await locate();
      // By these words the client knows that it was closed on purpose, and reports no error.
      if (!endpoint || !this.connecting) throw new Error('Connection is closed.');
      const target = { ...endpoint, lookup: sharedLookup };
      this.stream = tls ? connectSecurely({ ...target, ...tls }) : createConnection(target);
      return this.stream;
    }
  };
}

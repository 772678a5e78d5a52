import { freePort, LOOPBACK } from '../../../adapters/network/free-ports';
import type { Certificates } from '../certificates';
import {
  startServer,
  type ServerProcess,
} from '../../../benchmarks/support/servers/server-process';

export interface RedisServer extends ServerProcess {
  /** With the password, if there is one. */
  readonly url: string;
  readonly port: number;
}

export interface RedisOptions {
  readonly port?: number;
  readonly password?: string;
  /** With these, the port speaks only TLS. */
  readonly certificates?: Certificates;
  readonly moreArguments?: readonly string[];
  readonly environment?: NodeJS.ProcessEnv;
}

/** Pass a stopped server's `port` to bring Redis back, empty, where its clients expect it. */
export async function startRedis(options: RedisOptions = {}): Promise<RedisServer> {
  const { password, certificates } = options;
  const port = options.port ?? (await freePort());
  const args = ['--bind', LOOPBACK, '--save', '', '--appendonly', 'yes'];
  args.push('--port', certificates ? '0' : `${port}`);
  if (certificates) {
    const { certFile, keyFile } = certificates.server;
    args.push('--tls-port', `${port}`, '--tls-auth-clients', 'no');
    args.push('--tls-cert-file', certFile, '--tls-key-file', keyFile);
  }
  if (password) args.push('--requirepass', password);
  args.push(...(options.moreArguments ?? []));
  const server = await startServer({
    name: 'Redis',
    startTimeoutMs: 15_000,
    prepare: async () => ({ command: 'redis-server', args, environment: options.environment }),
    isReady: async (output) => output.includes('Ready to accept connections'),
  });
  const login = password ? `:${encodeURIComponent(password)}@` : '';
  const scheme = certificates ? 'rediss' : 'redis';
  return { ...server, port, url: `${scheme}://${login}${LOOPBACK}:${port}` };
}

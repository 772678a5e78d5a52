import { freePort, LOOPBACK } from '../../../adapters/free-ports';
import { startServer, type ServerProcess } from './server-process';

export interface RedisServer extends ServerProcess {
  /** With the password, if there is one. */
  readonly url: string;
  readonly port: number;
}

/** Pass a stopped server's `port` to bring Redis back, empty, where its clients expect it. */
export async function startRedis(
  options: { port?: number; password?: string } = {},
): Promise<RedisServer> {
  const { password } = options;
  const port = options.port ?? (await freePort());
  const args = ['--bind', LOOPBACK, '--port', `${port}`, '--save', '', '--appendonly', 'no'];
  if (password) args.push('--requirepass', password);
  const server = await startServer({
    name: 'Redis',
    startTimeoutMs: 15_000,
    prepare: async () => ({ command: 'redis-server', args }),
    isReady: async (output) => output.includes('Ready to accept connections'),
  });
  const login = password ? `:${encodeURIComponent(password)}@` : '';
  return { ...server, port, url: `redis://${login}${LOOPBACK}:${port}` };
}

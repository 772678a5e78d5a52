import { execFile } from 'node:child_process';
import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { freePorts, LOOPBACK } from '../../../adapters/network/free-ports';
import { startServer } from '../../../benchmarks/support/servers/server-process';

export interface ApiServer {
  /** Runs a program that knows this server and no other. */
  run(command: string, ...args: string[]): Promise<{ stdout: string; stderr: string }>;
  stop(): Promise<void>;
}

/** A real kube-apiserver and etcd on loopback. Without a kubelet, no pod ever starts. */
export async function startApiServer(folder: string): Promise<ApiServer> {
  const [clientUrl, peerUrl, apiUrl] = (await freePorts(3)).map((port) => `${LOOPBACK}:${port}`);
  const token = randomUUID();
  const write = (name: string, text: string): string => {
    writeFileSync(join(folder, name), text, { mode: 0o600 });
    return join(folder, name);
  };
  const cluster = {
    server: `https://${apiUrl}`,
    'certificate-authority': join(folder, 'apiserver.crt'),
  };
  const kubeconfig = {
    clusters: [{ name: 'test', cluster }],
    users: [{ name: 'test', user: { token } }],
    contexts: [{ name: 'test', context: { cluster: 'test', user: 'test' } }],
    'current-context': 'test',
  };
  const KUBECONFIG = write('kubeconfig', JSON.stringify(kubeconfig));
  const env = { PATH: process.env.PATH, HOME: folder, KUBECONFIG };
  const run: ApiServer['run'] = (command, ...args) =>
    promisify(execFile)(command, args, { env, timeout: 120_000 });

  const etcd = await startServer({
    name: 'etcd',
    startTimeoutMs: 60_000,
    prepare: async () => ({
      command: 'etcd',
      args: [
        `--listen-client-urls=http://${clientUrl}`,
        `--advertise-client-urls=http://${clientUrl}`,
        `--listen-peer-urls=http://${peerUrl}`,
      ],
    }),
    isReady: async () => (await fetch(`http://${clientUrl}/health`)).ok,
  });
  const { privateKey } = generateKeyPairSync('ec', { namedCurve: 'P-256' });
  const keyFile = write('key.pem', String(privateKey.export({ type: 'sec1', format: 'pem' })));
  const api = await startServer({
    name: 'kube-apiserver',
    startTimeoutMs: 180_000,
    prepare: async () => ({
      command: 'kube-apiserver',
      args: [
        `--etcd-servers=http://${clientUrl}`,
        `--bind-address=${LOOPBACK}`,
        `--advertise-address=${LOOPBACK}`,
        '--endpoint-reconciler-type=none',
        `--secure-port=${new URL(cluster.server).port}`,
        `--cert-dir=${folder}`,
        `--token-auth-file=${write('tokens.csv', `${token},test,test,system:masters`)}`,
        '--authorization-mode=RBAC',
        '--service-cluster-ip-range=10.96.0.0/24',
        '--service-account-issuer=test',
        `--service-account-key-file=${keyFile}`,
        `--service-account-signing-key-file=${keyFile}`,
      ],
    }),
    isReady: async () => (await run('kubectl', 'get', '--raw', '/readyz')).stdout === 'ok',
  }).catch(async (error: unknown) => {
    await etcd.stop();
    throw error;
  });
  return { run, stop: () => api.stop().then(() => etcd.stop()) };
}

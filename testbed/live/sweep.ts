import { PACKAGE } from '../replay/benchmark-actions';
import { systemClock } from '../replay/clock';
import { collectActivations } from '../replay/collect-activations';
import type { Cluster } from '../replay/replay';

const ACTION = `${PACKAGE}/_sweep`;
const SIZES_MB = [512, 256, 128];
const PATIENCE_MS = 90_000;
/** It lives until all have been placed. OpenWhisk destroys a container whose process ends. */
const CODE = 'function main() { return new Promise(() => setTimeout(process.exit, 1000, 1)); }';

/**
 * Evicts every container by filling the invokers with calls that then crash. Restarting them would
 * take a minute, and leave their JVMs cold. The calls must be placed as stock OpenWhisk does.
 */
export async function sweep(
  { api, store, namespace }: Cluster,
  invokers: { count: number; memoryMb: number },
): Promise<void> {
  const memoryMb = SIZES_MB.find((size) => invokers.memoryMb % size === 0) ?? SIZES_MB.at(-1)!;
  await api.putPackage(PACKAGE);
  const limits = { memoryMb, timeoutMs: 60_000, logsMb: 0 };
  await api.putAction(ACTION, { kind: 'nodejs:default', code: CODE, ...limits });
  const length = invokers.count * Math.floor(invokers.memoryMb / memoryMb);
  const answers = await Promise.all(Array.from({ length }, () => api.invoke(ACTION, {})));
  const activationIds = answers.flatMap((one) => (one.kind === 'accepted' ? one.activationId : []));
  await collectActivations(store, { namespace, activationIds }, PATIENCE_MS, systemClock, () => {});
}

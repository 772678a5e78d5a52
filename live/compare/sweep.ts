import { PACKAGE } from '../replay/benchmark-actions';
import { systemClock } from '../replay/clock';
import { collectActivations } from '../replay/collect-activations';
import type { ClusterClients } from '../replay/replay';
import { stemCellMemoryMb } from '../testbed-services/stem-cells';
import type { InvokerShape } from './invoker-shape';

const SIZES_MB = [512, 256, 128];
const PATIENCE_MS = 90_000;
/**
 * This action's `/init` fails, so OpenWhisk destroys its container. By then, all calls of the sweep
 * have been placed.
 */
const CODE = 'throw new Error("this action only empties the invokers");';

/**
 * Evicts all containers but stem cells, by filling the invokers with calls that then fail. Restarting them would
 * take a minute, and leave their JVMs cold. The calls must be placed as stock OpenWhisk does.
 */
export async function sweep(
  { api, store, namespace }: ClusterClients,
  invokers: InvokerShape,
): Promise<void> {
  const memoryMb = sweepingMemoryMb(invokers);
  // OpenWhisk cannot replace an action that was stored under a higher memory limit.
  const action = `${PACKAGE}/_sweep-${memoryMb}`;
  await api.putPackage(PACKAGE);
  const limits = { memoryMb, timeoutMs: 60_000, logsMb: 0 };
  await api.putAction(action, { kind: 'nodejs:default', code: CODE, ...limits });
  const length = invokers.count * Math.floor(invokers.memoryMb / memoryMb);
  const answers = await Promise.all(Array.from({ length }, () => api.invoke(action, {})));
  const activationIds = answers.flatMap((one) => (one.kind === 'accepted' ? one.activationId : []));
  await collectActivations(store, { namespace, activationIds }, PATIENCE_MS, systemClock, () => {});
}

/**
 * The more memory each call takes, the fewer containers have to start. But a call must fit beside
 * the stem cells, and one of their size would take a stem cell and evict nothing.
 */
export function sweepingMemoryMb({ memoryMb, maxActionMb, stemCells }: InvokerShape): number {
  const roomMb = memoryMb - stemCellMemoryMb(stemCells);
  const suits = (sizeMb: number): boolean =>
    sizeMb <= maxActionMb &&
    roomMb % sizeMb === 0 &&
    stemCells.every((cells) => cells.memoryMb !== sizeMb);
  return [roomMb, maxActionMb, ...SIZES_MB].find(suits) ?? SIZES_MB.at(-1)!;
}

import { Random } from '../../lib/random';
import { oneOf } from '../../workloads/draws';
import type { InvokerSpec } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedInvoker } from './simulated-invoker';

/** The controller takes an invoker for down after this long without a ping. */
const MISSED_AFTER_MS = 10_000;

/**
 * Starts the outside load, the outages and the restarts that the scenario gives an invoker. `seed` is
 * that invoker's alone, so they come at the same times under every policy.
 */
export function disturb(invoker: SimulatedInvoker, seed: number, onStatusChange: () => void): void {
  const { queue } = invoker;
  const { outsideLoad, loadLevels, cores, outages, restarts, joinsAtMs } = invoker.hardware;
  if (outsideLoad) {
    alternate(queue, new Random(seed, 'load'), outsideLoad, (isOn) =>
      invoker.cpu.setOutsideLoad(isOn ? outsideLoad.cores : 0),
    );
  }
  if (loadLevels) {
    const random = new Random(seed, 'load');
    const redraw = (): void => {
      invoker.cpu.setOutsideLoad(cores * oneOf(random, loadLevels.shares));
      queue.after(random.exponential(loadLevels.meanMs), redraw);
    };
    redraw();
  }
  const join = (): void => {
    invoker.setStatus('up');
    onStatusChange();
    if (!outages) return;
    alternate(queue, new Random(seed, 'outages'), outages, (isOn) => {
      invoker.setStatus(isOn ? outages.status : 'up');
      onStatusChange();
    });
  };
  if (joinsAtMs > 0) queue.at(joinsAtMs, join);
  else if (outages) join();
  if (restarts) keepRestarting(invoker, new Random(seed, 'restarts'), restarts, onStatusChange);
}

/** Until the invoker is missed, calls are still sent to it. A quick restart goes unnoticed. */
function keepRestarting(
  invoker: SimulatedInvoker,
  random: Random,
  { meanEveryMs, downMs }: NonNullable<InvokerSpec['restarts']>,
  onStatusChange: () => void,
): void {
  const { queue } = invoker;
  const isNoticed = downMs > MISSED_AFTER_MS;
  const miss = (): void => {
    invoker.isMissed = true;
    onStatusChange();
  };
  const restart = (): void => {
    invoker.restart();
    if (isNoticed) onStatusChange();
    queue.after(random.exponential(meanEveryMs), kill);
  };
  const kill = (): void => {
    invoker.kill();
    if (isNoticed) queue.after(MISSED_AFTER_MS, miss);
    queue.after(downMs, restart);
  };
  queue.after(random.exponential(meanEveryMs), kill);
}

/** Switches on and off after exponential times, from a state drawn in proportion to them. */
function alternate(
  queue: EventQueue,
  random: Random,
  { meanOnMs, meanOffMs }: Omit<NonNullable<InvokerSpec['outsideLoad']>, 'cores'>,
  onSwitch: (isOn: boolean) => void,
): void {
  const enter = (isOn: boolean): void => {
    onSwitch(isOn);
    queue.after(random.exponential(isOn ? meanOnMs : meanOffMs), () => enter(!isOn));
  };
  enter(random.uniform() < meanOnMs / (meanOnMs + meanOffMs));
}

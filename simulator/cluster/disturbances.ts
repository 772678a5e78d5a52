import type { Random } from '../../lib/random';
import { oneOf } from '../../workloads/draws';
import type { InvokerSpec } from '../../workloads/scenario';
import type { EventQueue } from '../engine/event-queue';
import type { SimulatedInvoker } from './simulated-invoker';

/**
 * Starts the outside load and the outages that the scenario gives an invoker. `random` is that
 * invoker's alone, so they come at the same times under every policy.
 */
export function disturb(
  invoker: SimulatedInvoker,
  queue: EventQueue,
  random: { load: Random; outages: Random },
  onStatusChange: () => void,
): void {
  const { outsideLoad, loadLevels, cores, outages, joinsAtMs } = invoker.hardware;
  if (outsideLoad) {
    alternate(queue, random.load, outsideLoad, (isOn) =>
      invoker.cpu.setOutsideLoad(isOn ? outsideLoad.cores : 0),
    );
  }
  if (loadLevels) {
    const redraw = (): void => {
      invoker.cpu.setOutsideLoad(cores * oneOf(random.load, loadLevels.shares));
      queue.after(-loadLevels.meanMs * Math.log(random.load.uniform()), redraw);
    };
    redraw();
  }
  const join = (): void => {
    invoker.setStatus('up');
    onStatusChange();
    if (!outages) return;
    alternate(queue, random.outages, outages, (isOn) => {
      invoker.setStatus(isOn ? outages.status : 'up');
      onStatusChange();
    });
  };
  if (joinsAtMs > 0) queue.at(joinsAtMs, join);
  else if (outages) join();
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
    queue.after(-(isOn ? meanOnMs : meanOffMs) * Math.log(random.uniform()), () => enter(!isOn));
  };
  enter(random.uniform() < meanOnMs / (meanOnMs + meanOffMs));
}

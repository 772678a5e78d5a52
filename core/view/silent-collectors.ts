import type { InvokerView } from './invoker-view';

/**
 * Takes an invoker whose collector is silent to be like the rest, so that it neither attracts nor
 * repels calls. One that has reported before gets their outside load, and any other as many cores for
 * its memory.
 */
export function fillInForCollectors(invokers: readonly InvokerView[], nowMs: number): void {
  let [outsideThreads, cores, listedCores, memoryMb] = [0, 0, 0, 0];
  const silent: InvokerView[] = [];
  for (const invoker of invokers) {
    if (invoker.freshSample(nowMs)) {
      outsideThreads += invoker.work.host.outsideThreads;
      cores += invoker.work.host.cores;
      // The memory of an invoker that has been down all along is not known.
      if (invoker.memoryMb > 0) listedCores += invoker.work.host.cores;
      memoryMb += invoker.memoryMb;
    } else silent.push(invoker);
  }
  for (const invoker of silent) {
    if (invoker.sampledAtMs !== undefined) invoker.assumeOutsideLoad(outsideThreads / cores || 0);
    else if (memoryMb > 0) invoker.guessCores(listedCores / memoryMb);
  }
}

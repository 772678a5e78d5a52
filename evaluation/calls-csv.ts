import { stringify } from 'csv-stringify/sync';
import type { EpisodeResult } from './comparison';

const COLUMNS = 'episode,seed,policy,model,function,arrivedMs,fctMs,cold,invoker,heldMs';
const CALLS_PER_WRITE = 10_000;

/** Returns a function that writes each episode's calls as they come, a row each. */
export function callsCsvWriter(
  seed: number,
  write: (text: string) => void,
): (result: EpisodeResult) => void {
  let header = `${COLUMNS}\n`;
  return ({ policy, episode, calls }) => {
    const origin = [episode, seed, policy.name, policy.model?.sha256];
    for (let start = 0; start < calls.length; start += CALLS_PER_WRITE) {
      const rows = calls
        .slice(start, start + CALLS_PER_WRITE)
        .map(({ functionName, arrivedMs, fctMs, cold, invoker, heldMs }) => [
          ...origin,
          functionName,
          arrivedMs.toFixed(3),
          fctMs.toFixed(3),
          Number(cold),
          invoker,
          heldMs.toFixed(3),
        ]);
      write(header + stringify(rows, { escape_formulas: true }));
      header = '';
    }
  };
}

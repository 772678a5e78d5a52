import { stringify } from 'csv-stringify/sync';
import type { EpisodeRecorder, EpisodeStart } from './comparison';

const COLUMNS =
  'episode,seed,policy,model,function,arrivedMs,fctMs,cold,invoker,heldMs,delayMs,coldCause,failure';
const CHARACTERS_PER_WRITE = 2 ** 16;

/** Writes a row for each call as it ends. Where one file holds several runs, a last column names each. */
export function callsCsvWriter(
  seed: number,
  write: (text: string) => void,
): (start: EpisodeStart, runLabel?: string) => Required<EpisodeRecorder> {
  let text: string | undefined;
  const flush = (): void => {
    write(text!);
    text = '';
  };
  return ({ policy, episode }, runLabel) => {
    text ??= `${COLUMNS}${runLabel === undefined ? '' : ',run'}\n`;
    const origin = cellsOf(episode, seed, policy.name, policy.model?.sha256);
    const ending = runLabel === undefined ? '\n' : `,${cellsOf(runLabel)}\n`;
    // Quoting takes longer than simulating a call, so each name is quoted only once.
    const beginnings = new Map<string, string>();
    return {
      add(call) {
        const { functionName, arrivedMs, fctMs, warmRunMs, cold, invoker, heldMs } = call;
        if (!beginnings.has(functionName)) {
          beginnings.set(functionName, `${origin},${cellsOf(functionName)}`);
        }
        const delayMs = warmRunMs === undefined ? '' : (fctMs - warmRunMs).toFixed(3);
        text +=
          `${beginnings.get(functionName)},${arrivedMs.toFixed(3)},${fctMs.toFixed(3)},` +
          `${Number(cold)},${invoker},${heldMs.toFixed(3)},${delayMs},` +
          `${call.coldCause ?? ''},${call.failure ?? ''}${ending}`;
        if (text!.length >= CHARACTERS_PER_WRITE) flush();
      },
      end: flush,
    };
  };
}

function cellsOf(...values: unknown[]): string {
  return stringify([values], { escape_formulas: true, eof: false });
}

import { setTimeout as sleep } from 'node:timers/promises';
import { ANSWER_WITHIN_MS, type OnOutcome } from './bench-controller';
import { pace } from './pace';

export type Ask = (onOutcome: OnOutcome) => void;

/** Asks at a steady rate, whether or not answers come. A failure counts as the whole deadline. */
export async function openLoop(
  ask: Ask,
  callsPerSecond: number,
  durationMs: number,
): Promise<{ timesMs: number[]; failed: number }> {
  const timesMs: number[] = [];
  let asked = 0;
  let failed = 0;
  const record: OnOutcome = (timeMs) => {
    if (timeMs === undefined) failed++;
    timesMs.push(timeMs ?? ANSWER_WITHIN_MS);
  };
  const stop = pace(1000 / callsPerSecond, () => {
    asked++;
    ask(record);
  });
  await sleep(durationMs);
  stop();
  // This wait ends, since every question has a deadline of its own.
  while (timesMs.length < asked) await sleep(ANSWER_WITHIN_MS);
  return { timesMs, failed };
}

/** Each caller asks again as soon as it has its answer, until `isOver`. */
export async function closedLoop(
  ask: Ask,
  callers: number,
  isOver: (answered: number, elapsedMs: number) => boolean,
): Promise<{ perSecond: number; failed: number }> {
  const startedMs = performance.now();
  let answered = 0;
  let failed = 0;
  await new Promise<void>((resolve) => {
    let callersLeft = callers;
    const again: OnOutcome = (timeMs) => {
      if (timeMs === undefined) failed++;
      else answered++;
      if (!isOver(answered, performance.now() - startedMs)) ask(again);
      else if (--callersLeft === 0) resolve();
    };
    for (let caller = 0; caller < callers; caller++) ask(again);
  });
  return { perSecond: (1000 * answered) / (performance.now() - startedMs), failed };
}

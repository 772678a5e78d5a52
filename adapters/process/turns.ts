import { setImmediate as giveWay, setTimeout as sleep } from 'node:timers/promises';
import { rush } from './rush';

const TURN_MS = { least: 0.2, most: 4 };
/** Of the time that other work took since the last turn. Short turns alone would starve under load. */
const SHARE_OF_OTHERS = 0.5;

/** Takes the steps to their end, in turns. */
export async function runInTurns<Result>(steps: Iterator<void, Result>): Promise<Result> {
  const turns = new Turns();
  for (;;) {
    const step = steps.next();
    if (step.done) return step.value;
    if (turns.isOver) await turns.next();
  }
}

/** Cuts long work into turns, between which the process does whatever else has come. */
export class Turns {
  private endsAtMs = performance.now() + TURN_MS.least;

  get isOver(): boolean {
    return performance.now() >= this.endsAtMs;
  }

  async next(): Promise<void> {
    while (rush.leftMs > 0) await sleep(rush.leftMs);
    const leftAtMs = performance.now();
    await giveWay();
    const nowMs = performance.now();
    const earnedMs = Math.min(TURN_MS.most, SHARE_OF_OTHERS * (nowMs - leftAtMs));
    this.endsAtMs = nowMs + Math.max(TURN_MS.least, earnedMs);
  }
}

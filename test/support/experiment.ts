import { isModelWindow } from '../../core/protocol/experiment';
import {
  addToCell,
  blockOf,
  cellText,
  parseCell,
  type Block,
} from '../../core/protocol/experiment-blocks';
import type { Random } from '../../lib/random';

/** It waits 10 ms in the plugin, and arrives `intoMs` into a window of a second. */
export function aCall({
  sinceMs = 5000,
  window = 0,
  intoMs = 500,
  runMs = 90,
  name = 'guest/hello',
  caller = 'guest',
  ...fields
} = {}) {
  const placedAtMs = sinceMs + 1000 * window + intoMs + 10;
  return {
    experiment: { sinceMs, windowMs: 1000, window },
    action: { name, caller },
    waitedMs: 10,
    placedAtMs,
    completedAtMs: placedAtMs + runMs,
    acknowledgement: 'ok',
    fallback: null,
    ...fields,
  };
}

/** The calls that `callsOf` describes for each window, and one that begins the next window. */
export function callsOver(windows: number, callsOf: (window: number) => object[]) {
  const calls = Array.from({ length: windows }, (_, window) =>
    callsOf(window).map((fields) => aCall({ window, ...fields })),
  );
  return [...calls.flat(), aCall({ window: windows })];
}

/** `fill` gives each call of a window to `add`. */
export function blocksOf(
  pairs: number,
  fill: (add: (fctMs: number, isCold?: boolean) => void, isModel: boolean, window: number) => void,
): Block[] {
  const stored = [];
  for (let window = 0; window < 2 * pairs; window++) {
    const isModel = isModelWindow(window);
    const cell = (stored[blockOf(window)] ??= [[], []])[Number(isModel)];
    const add = (fctMs, isCold = false) => addToCell(cell, { fctMs, isTimed: true, isCold });
    fill(add, isModel, window);
  }
  return stored.map((cells) => {
    const [stock, model] = cells.map((cell) => parseCell('', cellText(cell)));
    return { stock, model };
  });
}

/**
 * The calls of a window share its slowness and its rate of cold starts, so they are far from
 * independent. A cold start takes a second. All the model's times are `factor` times as long.
 */
export function noisyBlocks(
  random: Random,
  { pairs = 12, calls = 200, factor = 1, coldShare = 0.02, modelColdShare = coldShare } = {},
): Block[] {
  return blocksOf(pairs, (add, isModel) => {
    const slowness = random.logNormal(0.25) * (isModel ? factor : 1);
    const coldChance = (isModel ? modelColdShare : coldShare) * random.logNormal(0.5);
    for (let left = calls * random.logNormal(0.2); left > 0; left--) {
      const isCold = random.uniform() < coldChance;
      add(slowness * (50 + random.exponential(50) + (isCold ? 1000 : 0)), isCold);
    }
  });
}

import { relativeDifferenceInterval, type EpisodeTotal } from '../../lib/intervals';
import { mean, percentile } from '../../lib/statistics';
import type { Caller, TimedCall } from './caller';

/**
 * A side has levelled off once its median changes by less than this share from one part of the
 * warm-up to the next.
 */
const LEVEL_SHARE = 0.03;
const WARM_UP_STRETCHES = 5;

export type Sides<T> = { readonly stock: T; readonly plugin: T };
export type Pair = Sides<TimedCall[]>;

/**
 * Runs the blocks in the order stock, plugin, plugin, stock, so that a steady drift favours
 * neither.
 */
export async function alternate(
  callers: Sides<Caller>,
  pairs: number,
  blockCalls: number,
): Promise<Pair[]> {
  const stock = (): Promise<TimedCall[]> => callers.stock.block(blockCalls);
  const plugin = (): Promise<TimedCall[]> => callers.plugin.block(blockCalls);
  const done: Pair[] = [];
  while (done.length < pairs) {
    done.push(
      done.length % 2 === 0
        ? { stock: await stock(), plugin: await plugin() }
        : { plugin: await plugin(), stock: await stock() },
    );
  }
  return done;
}

/** Gives each side `leastCalls`, and up to as many again until both are level. Says if they are. */
export async function warmUp(
  callers: Sides<Caller>,
  leastCalls: number,
  blockCalls: number,
): Promise<boolean> {
  const pairs = Math.ceil(leastCalls / WARM_UP_STRETCHES / blockCalls);
  let before = { stock: NaN, plugin: NaN };
  for (let stretch = 1; stretch <= 2 * WARM_UP_STRETCHES; stretch++) {
    const now = mediansMs(await alternate(callers, pairs, blockCalls));
    console.log(`  after ${stretch * pairs * blockCalls} calls each: ${formatMedians(now)}`);
    const moves = [now.stock / before.stock - 1, now.plugin / before.plugin - 1];
    const isLevel = moves.every((move) => Math.abs(move) < LEVEL_SHARE);
    if (isLevel && stretch >= WARM_UP_STRETCHES) return true;
    before = now;
  }
  return false;
}

export function medianMs(calls: readonly TimedCall[]): number {
  const timesMs = calls.map(({ ms }) => ms);
  return percentile(timesMs, 0.5);
}

/** The medians, and the mean difference of block medians with its interval over the pairs. */
export function formatPairs(pairs: readonly Pair[]): string {
  const stockMs = pairs.map(({ stock }) => medianMs(stock));
  const pluginMs = pairs.map(({ plugin }) => medianMs(plugin));
  const asEpisodes = (timesMs: number[]): EpisodeTotal[] =>
    timesMs.map((ms) => ({ calls: 1, total: ms }));
  const { low, high } = relativeDifferenceInterval(asEpisodes(pluginMs), asEpisodes(stockMs))!;
  const baseMs = mean(stockMs);
  const signed = (ms: number): string => `${ms > 0 ? '+' : ''}${ms.toFixed(2)}`;
  return (
    `${formatMedians(mediansMs(pairs))}; the plugin adds ${signed(mean(pluginMs) - baseMs)} ms ` +
    `(95 % interval ${signed(low * baseMs)} to ${signed(high * baseMs)}, ${pairs.length} pairs)`
  );
}

function mediansMs(pairs: readonly Pair[]): Sides<number> {
  return {
    stock: medianMs(pairs.flatMap(({ stock }) => stock)),
    plugin: medianMs(pairs.flatMap(({ plugin }) => plugin)),
  };
}

function formatMedians({ stock, plugin }: Sides<number>): string {
  return `median ${stock.toFixed(2)} ms stock, ${plugin.toFixed(2)} ms with the plugin`;
}

import { createHash } from 'node:crypto';
import { Random } from '../../lib/random';

/** All policies of an episode share this seed, and so have the same home invokers. */
export function drawHomeSeed(seed: number, episode: number): number {
  return new Random(seed, 'live homes', episode).index(2 ** 31);
}

/**
 * The name that a function's action is deployed under. OpenWhisk hashes it to find the action's
 * home, so under fixed names every episode would repeat one set of collisions. Each function gets
 * an ending of its own, since a shared one would move them all together. `runs.json` stores only
 * the seed, so this rule is part of that format.
 */
export function deployedName(functionName: string, homeSeed: number | undefined): string {
  if (homeSeed === undefined) return functionName;
  const digest = createHash('sha256').update(`${homeSeed} ${functionName}`).digest('hex');
  return `${functionName}-${digest.slice(0, 8)}`;
}

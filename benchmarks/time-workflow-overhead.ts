import { readFileSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import { pooledMean, relativeDifferenceInterval, type EpisodeTotal } from '../lib/intervals';
import { signedPercent } from '../evaluation/tables';
import { VideoTestbed } from './support/testbed/video';

/**
 * Times the example pipeline under `darly` and with WhiskRank switched off, in alternating blocks.
 * One invoker and a width of 1 give both the same placement, so that the difference is overhead.
 */
const PAIRS = Number(process.argv[2] ?? 24);
const RUNS_A_BLOCK = 3;
const WARM_UP_RUNS = 15;
/** For the controller to read the switch, and the command's own process to be gone. */
const SWITCH_MS = 1500;

async function timeBlock(
  video: VideoTestbed,
  mode: 'on' | 'off',
  calls: number,
): Promise<EpisodeTotal> {
  await video.whiskrank('rollout', mode);
  await sleep(SWITCH_MS);
  let totalFctMs = 0;
  // Without an address the driver does not ask the agent either.
  const parameters = mode === 'off' ? { agent: '' } : {};
  for (let run = 0; run < calls; run++) totalFctMs += (await video.run('video/run', parameters)).ms;
  return { calls, total: totalFctMs };
}

async function main(): Promise<void> {
  const video = await VideoTestbed.start(1);
  try {
    const declaration = readFileSync('examples/video/workflow.yaml', 'utf8');
    await video.declare(declaration.replace(/maxReplicas: \d+/g, 'maxReplicas: 1'));
    await timeBlock(video, 'on', WARM_UP_RUNS);
    const blocks = { on: [] as EpisodeTotal[], off: [] as EpisodeTotal[] };
    for (let pair = 0; pair < PAIRS; pair++) {
      for (const mode of pair % 2 === 0 ? (['on', 'off'] as const) : (['off', 'on'] as const)) {
        blocks[mode].push(await timeBlock(video, mode, RUNS_A_BLOCK));
      }
    }
    const [onMs, offMs] = [pooledMean(blocks.on), pooledMean(blocks.off)];
    const { low, high } = relativeDifferenceInterval(blocks.on, blocks.off)!;
    console.log(`darly ${onMs.toFixed(0)} ms, switched off ${offMs.toFixed(0)} ms`);
    console.log(
      `overhead ${signedPercent(onMs / offMs - 1)} % (${signedPercent(low)} to ${signedPercent(high)})`,
    );
  } finally {
    await video.destroy();
  }
}

void main();

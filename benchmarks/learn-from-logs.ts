import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { openSimulation } from '../evaluation/open-simulation';
import { resolvePolicy } from '../adapters/policies/resolve-policy';
import { openStartingModel } from '../training/starting-model';
import { trainFromLogs } from '../training/train-from-logs';
import { comparePolicies } from '../evaluation/comparison';
import { comparisonTable } from '../evaluation/tables';
import { terminalTable } from '../cli/print/terminal-table';
import { serveSimulated } from './support/simulated-agent';
import { exportModel } from '../training/network/export-model';

/** Rounds of `train --from-logs` from random weights, on an agent that serves a simulated cluster. */
const USAGE = 'usage: learn-from-logs.ts TRAINING_TRACE HELD_OUT_TRACE NEW_FOLDER [SEED]';
const ROUNDS = 6;
const EPISODES_PER_ROUND = 20;
const EVALUATED_EPISODES = 30;

async function main([trace, heldOutTrace, folder, seedText = '1']: string[]): Promise<void> {
  if (!trace || !heldOutTrace || !folder) throw new Error(USAGE);
  const seed = Number(seedText);
  const { scenario, source } = await openSimulation({ scenario: 'paper', trace, seed });
  const { featureSet, mlp } = await openStartingModel('untrained', seed);
  const models = [join(folder, 'untrained.onnx')];
  mkdirSync(folder, { recursive: true });
  writeFileSync(models[0]!, exportModel(featureSet, mlp));
  for (let round = 1; round <= ROUNDS; round++) {
    const model = models.at(-1)!;
    const logFolder = join(folder, `logs-${round}`);
    const workloads = Array.from({ length: EPISODES_PER_ROUND }, (_, episode) =>
      source.draw(-seed, round * EPISODES_PER_ROUND + episode),
    );
    const policy = await resolvePolicy(model);
    await serveSimulated({ scenario, workloads, policy, exploration: 1, logFolder });
    const out = join(folder, `round-${round}`);
    const run = await trainFromLogs({ fromLogs: [logFolder], model, seed, out });
    models.push(run.folder.modelPath);
    console.error(`round ${round}: ${run.lines[0]}`);
  }
  const { environment } = await openSimulation({ scenario: 'paper', trace: heldOutTrace, seed: 1 });
  const shown = ['random', 'hiku', ...models.filter((_, round) => round % 2 === 0)];
  const plan = {
    policies: await Promise.all(shown.map(resolvePolicy)),
    episodes: EVALUATED_EPISODES,
  };
  console.log(terminalTable(comparisonTable(await comparePolicies(environment, plan))));
}

void main(process.argv.slice(2));

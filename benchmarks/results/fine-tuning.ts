import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { Hashing } from '../../core/policies/hashing';
import { Random } from '../../lib/random';
import { openScenario } from '../../workloads/open-scenario';
import { simulatedRecords } from '../support/simulated-records';
import { rowOf, type Evaluator } from './evaluator';
import { code, difference, milliseconds, table } from './markdown';

const CLUSTERS = 'benchmarks/unusual';
const MINUTES = 10;
const EPISODES = 100;
/**
 * The cluster whose history is imported, and how many of its workloads in a row that is. Stock must
 * keep up with it, since a history of overload gives no forecast.
 */
const HISTORY = { scenario: 'testbed/cases/steady-tight.yaml', workloads: 20 };

interface Place {
  readonly evaluator: Evaluator;
  readonly trace: string;
  readonly folder: string;
}

/** What `train --model whiskrank` gains over the shipped weights, on held-out arrivals. */
export async function fineTuningTable(place: Place): Promise<string> {
  const rows = readdirSync(CLUSTERS).map((file) => {
    const [name, scenario] = [basename(file, '.yaml'), join(CLUSTERS, file)];
    return rowFor(code(name), name, ['--scenario', scenario, '--trace', place.trace], scenario);
  });
  const imported = ['--scenario', await importHistory(place)];
  rows.push(rowFor('`steady-tight`, from its history', 'history', imported, HISTORY.scenario));
  const head = ['Cluster', '`hiku-hold`', '`whiskrank-hold`', 'Tuned', 'Change'];
  return table([...head, 'Change without holding'], await Promise.all(rows));

  async function rowFor(
    label: string,
    name: string,
    on: string[],
    scenario: string,
  ): Promise<string[]> {
    const { model } = await place.evaluator.run<{ model: string }>([
      ...['train', '--model', 'whiskrank', ...on, '--hours', `${MINUTES / 60}`],
      ...['--processes', '1', '--overwrite', '--out', join(place.folder, `tuned-${name}`)],
    ]);
    const [holding, placing] = await Promise.all(
      [
        ['whiskrank-hold', `${model}-hold`, 'hiku-hold'],
        ['whiskrank', model],
      ].map((policies) => place.evaluator.compare({ scenario, policies, episodes: EPISODES })),
    );
    const timesMs = ['hiku-hold', 'whiskrank-hold', `${model}-hold`].map(
      (policy) => rowOf(holding!, policy).meanFctMs,
    );
    const changes = [rowOf(holding!, `${model}-hold`), rowOf(placing!, model)].map(difference);
    return [label, ...timesMs.map(milliseconds), ...changes];
  }
}

/** Lets stock OpenWhisk serve the cluster, and gives the scenario that `import` makes of that. */
async function importHistory({ evaluator, trace, folder }: Place): Promise<string> {
  const { scenario: cluster, source } = await openScenario({ scenario: HISTORY.scenario, trace });
  const recordsPath = join(folder, 'history.json');
  if (!existsSync(recordsPath)) {
    const eachMs = cluster.warmUpMs + cluster.traffic.windowMinutes * cluster.traffic.msPerMinute;
    const workloads = Array.from({ length: HISTORY.workloads }, (_, at) => source.draw(1, at));
    const arrivals = workloads.flatMap((one, at) =>
      one.arrivals.map((arrival) => ({ ...arrival, atMs: arrival.atMs + at * eachMs })),
    );
    const random = new Random('history');
    const workload = { functions: workloads[0]!.functions, arrivals };
    const records = await simulatedRecords({
      cluster,
      workload,
      policy: new Hashing(random),
      random,
    });
    writeFileSync(recordsPath, JSON.stringify(records));
  }
  const { count, cores, memoryMb } = cluster.invokers[0]!;
  const imported = await evaluator.run<{ scenario: string }>([
    ...['import', recordsPath, '--overwrite', '--out', join(folder, 'history')],
    ...['--invokers', `${count}`, '--cores', `${cores}`, '--memory-mb', `${memoryMb}`],
  ]);
  return imported.scenario;
}

import type { KeeperDefinition } from '../../core/containers/keeper';
import { levelTerms } from '../../core/protocol/containers';
import { ruleNamed } from '../../core/registry/policies';
import { environmentOf } from '../../simulator/simulated-environment';
import { openScenario } from '../../workloads/open-scenario';
import { MEMORY_SHARES } from '../../workloads/service/settings';
import { Future } from './foresight';
import type { Provider } from './keepers';
import { milliseconds, share, table } from './markdown';

const SEED = 1;
const POLICY = 'hiku-hold';

const WITHOUT_TIMEOUT: KeeperDefinition = {
  name: 'without-timeout',
  create: (pools) => ({
    onCompleted(call): void {
      const copy = pools.leftIdleBy(call);
      if (copy) pools.keep(copy, levelTerms(0, Infinity));
    },
  }),
};

type Drawn = ReturnType<Parameters<typeof environmentOf>[0]>;

/** What each lever alone could give at best, on one episode of the training traces. */
export async function leversTable(providers: readonly Provider[]): Promise<string> {
  const rows: string[][] = [];
  for (const { name, training, overrides } of providers) {
    for (const memory of Object.keys(MEMORY_SHARES)) {
      const { scenario, source } = await openScenario({
        scenario: 'service',
        trace: training,
        overrides: [...overrides, `service.memory=${memory}`],
      });
      rows.push([
        `${name}, ${memory}`,
        ...(await cellsOf({ scenario, workload: source.draw(SEED, 0) })),
      ]);
    }
  }
  const levers = [
    'Victim',
    'Lifetime',
    'Stem cells',
    'Resuming',
    'Victim and lifetime',
    'And preparing',
  ];
  return table(['Case', 'None', ...levers], rows);
}

async function cellsOf(drawn: Drawn): Promise<string[]> {
  const { scenario, workload } = drawn;
  const future = new Future();
  await play(drawn, future.recorder);
  const functions = workload.functions.map((spec) => ({ ...spec, createMs: 0 }));
  const platform = { ...scenario.platform, resumeMs: 0 };
  return [
    await play(drawn),
    await play(drawn, future.keeper({})),
    await play(drawn, WITHOUT_TIMEOUT),
    await play({ scenario, workload: { ...workload, functions } }),
    await play({ scenario: { ...scenario, platform }, workload }),
    await play(drawn, future.keeper({ lifetimeMs: Infinity })),
    await play(drawn, future.keeper({ lifetimeMs: Infinity, prepares: true })),
  ];
}

async function play(drawn: Drawn, keeper?: KeeperDefinition): Promise<string> {
  let [calls, coldStarts, delayMs] = [0, 0, 0];
  const definition = { ...ruleNamed(POLICY)!, keeper };
  await environmentOf(() => drawn, SEED).streamEpisode(
    definition,
    { workload: 0, attempt: 0 },
    (call) => {
      calls++;
      coldStarts += Number(call.cold);
      delayMs += call.fctMs - call.warmRunMs!;
    },
  );
  return `${milliseconds(delayMs / calls)}, ${share(coldStarts / calls)}`;
}

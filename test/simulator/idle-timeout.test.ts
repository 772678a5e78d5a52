import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { meanFctMs } from '../../core/episodes/call-result';
import { simulatedEnvironment } from '../../simulator/simulated-environment';
import { scenarioSchema } from '../../workloads/scenario';
import { openWorkloadSource } from '../../workloads/workload-source';

test.each([
  ['with timing records', true],
  ['from the acks alone', false],
])(
  'where containers last an hour, the default is as quick as stock: %s',
  async (_, timingRecords) => {
    const scenario = scenarioSchema.parse({
      ...{ version: 1, name: 'patient', tenants: 10 },
      invokers: [{ count: 6, cores: 4, memoryMb: 4096 }],
      functions: [80, 250].map((runMs) => {
        return { name: `f${runMs}`, memoryMb: 256, runMs, createMs: 650, initMs: 300, threads: 1 };
      }),
      traffic: {
        steady: true,
        windowMinutes: 200,
        msPerMinute: 60_000,
        calls: { min: 20, max: 20 },
      },
      platform: { idleTimeoutMs: 3_600_000, sampleIntervalMs: 30_000, timingRecords },
    });
    const environment = simulatedEnvironment(scenario, await openWorkloadSource(scenario), 1);
    const meanMsOf = async (name) =>
      meanFctMs(
        await environment.runEpisode(await resolvePolicy(name), { workload: 0, attempt: 0 }),
      );
    expect((await meanMsOf('whiskrank')) / (await meanMsOf('hashing'))).toBeLessThan(1.03);
  },
);

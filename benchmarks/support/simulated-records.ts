import type { Policy } from '../../core/policies/policy';
import type { Random } from '../../lib/random';
import { Episode } from '../../simulator/episode';
import { actionNameOf, NAMESPACE } from '../../simulator/traffic/simulated-call';
import type { Scenario } from '../../workloads/scenario';
import type { Workload } from '../../workloads/workload';

export const HISTORY_START_MS = Date.UTC(2026, 0, 1);
const PACKAGE = 'app';

/** The activation records that a simulated cluster would store, for `import` to read. */
export async function simulatedRecords(options: {
  readonly cluster: Scenario;
  readonly workload: Workload;
  readonly policy: Policy;
  readonly random: Random;
}): Promise<object[]> {
  const { arrivals, functions } = options.workload;
  const records: object[] = [];
  await new Episode({
    ...options,
    packageName: PACKAGE,
    onEvent(event) {
      if (event.type !== 'timing') return;
      const { atMs, functionIndex } = arrivals[Number(event.callId)]!;
      const spec = functions[functionIndex]!;
      records.push({
        activationId: event.callId,
        invoker: event.invoker,
        namespace: spec.caller ?? NAMESPACE,
        version: '0.0.1',
        start: Math.round(HISTORY_START_MS + atMs + event.waitMs),
        duration: Math.round(event.initMs + event.runMs),
        response: { statusCode: event.statusCode },
        annotations: {
          path: actionNameOf(spec, PACKAGE),
          limits: { memory: spec.memoryMb, concurrency: spec.concurrency ?? 1 },
          waitTime: Math.round(event.waitMs),
          initTime: Math.round(event.initMs) || undefined,
        },
      });
    },
  }).run();
  return records;
}

import { Random } from '../../lib/random';
import { noteNetwork } from '../core/figures';
import type { SelectionRequest } from '../core/messages';
import type { Selector } from '../core/selectors/selector';
import { VariantPool } from '../core/variant-pool';
import type { SelectionCase, ServedRequest } from './cases';
import { EventQueue } from '../../simulator/engine/event-queue';
import { SimulatedModel } from './simulated-model';

const TASK = 'simulated';
const CLIENT = 'client';
/** In the thesis, a companion of each model measures the network this often. */
const PING_INTERVAL_MS = 5000;
/** Our assumption, not the thesis's. The noise decides which of a node's models seems nearest. */
const PING_NOISE_MS = 1;

/**
 * Runs one episode, which starts with nothing learned. The same `labels` give every selector the
 * same random draws.
 */
export async function serveModels(
  selectionCase: SelectionCase,
  create: (random: Random) => Selector,
  labels: readonly (string | number)[],
): Promise<ServedRequest[]> {
  const { label, deployments, latencyWeights, requests, inBursts, coldStartMs } = selectionCase;
  const { size, concurrency } = label;
  const random = new Random(...labels, 'requests');
  const models = new Map(
    deployments.map((parameters) => [parameters.name, new SimulatedModel(parameters, coldStartMs)]),
  );
  const pool = poolOf(selectionCase, create(new Random(...labels, 'selector')));
  const queue = new EventQueue();
  const served: ServedRequest[] = [];
  let sent = 0;

  const send = (): void => {
    if (sent === requests) return;
    const phase = Math.floor((sent++ * latencyWeights.length) / requests);
    const weights = { latency: latencyWeights[phase]!, accuracy: 1 - latencyWeights[phase]! };
    const request: SelectionRequest = { task: TASK, client: CLIENT, size, weights };
    const selection = pool.select(request, ({ name }) => models.get(name)!.load(), queue.nowMs);
    const model = models.get(selection.candidate.variant.name)!;
    const { name, networkMs } = model.parameters;
    const draws = { feature: random.uniform(), jitter: random.uniform() };
    queue.after(networkMs / 2, () => {
      selection.candidate.release(selection.pending);
      const { runMs, confidence, cold } = model.start(size, draws);
      queue.after(runMs, () => model.finish());
      queue.after(runMs + networkMs / 2, () => {
        const latencyMs = networkMs + runMs;
        pool.report(selection, { outcome: 'ok', latencyMs, confidence, cold }, queue.nowMs);
        served.push({ deployment: name, phase, latencyMs, confidence, cold });
        if (!inBursts) send();
        else if (served.length === sent) sendAll();
      });
    });
  };
  const sendAll = (): void => {
    for (let caller = 0; caller < concurrency; caller++) send();
  };
  const pingNoise = new Random(...labels, 'pings');
  const ping = (): void => {
    for (const { name, networkMs } of deployments) {
      noteNetwork(pool.get(name)!.figures, CLIENT, networkMs + PING_NOISE_MS * pingNoise.uniform());
    }
    if (served.length < requests) queue.after(PING_INTERVAL_MS, ping);
  };
  ping();
  sendAll();
  await queue.run();
  return served;
}

function poolOf({ deployments }: SelectionCase, selector: Selector): VariantPool {
  const pool = new VariantPool(selector);
  pool.setVariants(
    deployments.map(({ name, confidences }) => {
      const statedAccuracy = Math.max(...confidences);
      return { name, task: TASK, statedAccuracy, memoryMb: 0, updatedMs: 0 };
    }),
  );
  return pool;
}

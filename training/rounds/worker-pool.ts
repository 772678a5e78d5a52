import type { EpisodeTotal } from '../../lib/intervals';
import type { PolicyGradient } from '../ppo/ppo';
import type { Assignment, RolloutSummary, Worker } from './worker';

/** Gives each worker a range of consecutive workloads, and joins their results in that order. */
export class WorkerPool implements Worker {
  constructor(private readonly workers: readonly Worker[]) {}

  rollOut(parameters: Float32Array, assignments: Assignment[]): Promise<RolloutSummary[]> {
    return this.distribute(assignments, (worker, own) => worker.rollOut(parameters, own));
  }

  gradients(parameters: Float32Array, minibatch: number): Promise<PolicyGradient[]> {
    return this.distribute([], (worker) => worker.gradients(parameters, minibatch));
  }

  validate(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    return this.distribute(workloads, (worker, own) => worker.validate(parameters, own));
  }

  serve(parameters: Float32Array, workloads: number[]): Promise<EpisodeTotal[]> {
    return this.distribute(workloads, (worker, own) => worker.serve(parameters, own));
  }

  contest(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    return this.distribute(workloads, (worker, own) => worker.contest(parameters, own));
  }

  private async distribute<Item, Result>(
    items: Item[],
    work: (worker: Worker, own: Item[]) => Promise<Result[]>,
  ): Promise<Result[]> {
    const boundary = (index: number): number =>
      Math.round((index * items.length) / this.workers.length);
    const results = await Promise.all(
      this.workers.map((worker, index) =>
        work(worker, items.slice(boundary(index), boundary(index + 1))),
      ),
    );
    return results.flat();
  }
}

import type { Assignment, Exploration, Slope, Worker } from './worker';

/** Gives each worker a run of consecutive workloads, and joins their results in that order. */
export class WorkerTeam implements Worker {
  constructor(private readonly workers: readonly Worker[]) {}

  explore(parameters: Float32Array, assignments: Assignment[]): Promise<Exploration[]> {
    return this.share(assignments, (worker, own) => worker.explore(parameters, own));
  }

  slopes(parameters: Float32Array, minibatch: number): Promise<Slope[]> {
    return this.share([], (worker) => worker.slopes(parameters, minibatch));
  }

  validate(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    return this.share(workloads, (worker, own) => worker.validate(parameters, own));
  }

  private async share<Item, Result>(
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

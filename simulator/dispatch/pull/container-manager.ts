import type { Container } from '../../../core/openwhisk/container-pool';
import type { FpcSettings } from '../../../core/openwhisk/fpc-settings';
import { poolSizes } from '../../../core/openwhisk/invoker-pools';
import type { Action } from '../../../core/protocol/controller-messages';
import { isPermitted } from '../../../core/protocol/wishes';
import type { Random } from '../../../lib/random';
import { oneOf } from '../../../workloads/draws';
import type { SimulatedCluster } from '../../cluster/simulated-cluster';
import { PullingPool, type AskingQueue } from './pulling-pool';

/** OpenWhisk's `memory-sync-interval`. */
const PUBLISH_INTERVAL_MS = 1000;
/** After a refusal, each wait is twice the one before. */
const FIRST_RETRY_MS = 100;
const MAX_RETRIES = 5;
/** `in-progress-job-retention`, which is 15 times as long for a blackbox action. */
const JOB_TIMEOUT_MS = 20_000;
const BLACKBOX_JOB_TIMEOUT_MS = 300_000;

/** A queue's wish for one container. */
interface Job {
  readonly queue: AskingQueue;
  retries: number;
  isOpen: boolean;
  /** The paused container that it is meant to resume. */
  claim?: Container;
}

/** FPC's `ContainerManager` and `CreationJobManager`: which invoker is asked for each container. */
export class ContainerManager {
  /** By invoker id. */
  private readonly pools: readonly PullingPool[];
  /** In the order of their keys in etcd, in which 10 comes before 2. */
  private readonly listed: readonly PullingPool[];
  private readonly claimed = new Set<Container>();

  constructor(
    private readonly cluster: SimulatedCluster,
    private readonly settings: FpcSettings,
    private readonly random: Random,
  ) {
    const pauseGraceMs = settings.pauseGraceMs ?? cluster.platform.pauseGraceMs;
    this.pools = cluster.invokers.map((one) => new PullingPool(one, cluster, pauseGraceMs, random));
    this.listed = this.pools.toSorted((a, b) => (`${a.invoker.id}` < `${b.invoker.id}` ? -1 : 1));
  }

  start(phases: readonly number[]): void {
    this.pools.forEach((pool, id) =>
      this.cluster.queue.every(PUBLISH_INTERVAL_MS, phases[id]! * PUBLISH_INTERVAL_MS, () =>
        pool.publish(),
      ),
    );
  }

  create(queue: AskingQueue, containers: number): void {
    const candidates = this.candidatesFor(queue.action);
    let previous: PullingPool | undefined;
    for (let made = 0; made < containers; made++)
      previous = this.send({ queue, retries: 0, isOpen: true }, candidates, previous);
  }

  removePaused(action: Action): void {
    for (const { container, invoker } of [...this.cluster.census.containersOf(action)]) {
      if (container.activeCalls === 0) this.cluster.invokers[invoker]!.removeContainer(container);
    }
  }

  private candidatesFor({ memoryMb }: Action): PullingPool[] {
    return this.listed.filter(
      (pool) => pool.invoker.status === 'up' && pool.publishedFreeMb >= memoryMb,
    );
  }

  /** Returns the invoker that it chose for a new container. `previous` is that of the job before. */
  private send(
    job: Job,
    candidates: PullingPool[],
    previous?: PullingPool,
  ): PullingPool | undefined {
    const { action } = job.queue;
    const resuming = this.claimPaused(job, candidates);
    const pool = resuming ?? this.chooseForNew(action, candidates, previous);
    if (!pool) return void this.end(job, false);
    const { queue, platform } = this.cluster;
    const timeoutMs = action.blackbox ? BLACKBOX_JOB_TIMEOUT_MS : JOB_TIMEOUT_MS;
    if (job.retries === 0) queue.after(timeoutMs, () => this.end(job, false));
    queue.after(platform.fpc.requestMs, () => pool.receive(() => this.ask(pool, job)));
    return resuming ? previous : pool;
  }

  /** A job claims one paused container, and tries no other if that one's invoker is full. */
  private claimPaused(job: Job, candidates: readonly PullingPool[]): PullingPool | undefined {
    if (job.claim) this.claimed.delete(job.claim);
    const paused = this.cluster.census
      .containersOf(job.queue.action)
      .find(({ container }) => container.activeCalls === 0 && !this.claimed.has(container));
    job.claim = paused?.container;
    if (!paused) return undefined;
    this.claimed.add(paused.container);
    return candidates.find(({ invoker }) => invoker.id === paused.invoker);
  }

  /** At random, whatever their load. Tagged invokers are kept for the actions that require them. */
  private chooseForNew(
    { memoryMb, blackbox, wishes }: Action,
    candidates: readonly PullingPool[],
    previous: PullingPool | undefined,
  ): PullingPool | undefined {
    const tagsOf = ({ invoker }: PullingPool): string[] => invoker.hardware.tags ?? [];
    const hasRoom = (pool: PullingPool): boolean =>
      pool !== previous || pool.publishedFreeMb >= 2 * memoryMb;
    const { requires = [] } = wishes ?? {};
    const untagged =
      requires.length > 0 ? [] : candidates.filter((pool) => tagsOf(pool).length === 0);
    const sizes = poolSizes(untagged.length, this.settings.fraction);
    const usual = blackbox ? untagged.slice(-sizes.blackbox) : untagged.slice(0, sizes.managed);
    let wanted = usual.filter(hasRoom);
    if (wanted.length === 0) {
      wanted = candidates.filter(
        (pool) => tagsOf(pool).length > 0 && isPermitted(requires, tagsOf(pool)) && hasRoom(pool),
      );
    }
    return wanted.length > 0 ? oneOf(this.random, wanted) : undefined;
  }

  private ask(pool: PullingPool, job: Job): void {
    if (pool.tryCreate(job.queue, () => this.end(job, true))) return;
    pool.publish();
    if (job.retries === MAX_RETRIES) return this.end(job, false);
    const { queue, platform } = this.cluster;
    // The refusal travels back as the request came.
    queue.after(platform.fpc.requestMs + FIRST_RETRY_MS * 2 ** job.retries++, () => {
      if (job.isOpen) this.send(job, this.candidatesFor(job.queue.action));
    });
  }

  private end(job: Job, hasSucceeded: boolean): void {
    if (!job.isOpen) return;
    job.isOpen = false;
    if (job.claim) this.claimed.delete(job.claim);
    job.queue.onCreationEnded(hasSucceeded);
  }
}

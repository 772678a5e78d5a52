import { fork, type ChildProcess } from 'node:child_process';
import type { EpisodeTotal } from '../../lib/intervals';
import { InputError, messageOf } from '../../lib/input-error';
import type { PolicyGradient } from '../ppo/ppo';
import type { Assignment, RolloutSummary, Worker } from './worker';

/** This is far longer than a round of the largest scenario takes. */
const REPLY_TIMEOUT_MS = 6 * 3_600_000;

type Request = { method: 'open' | keyof Worker; values: unknown[] };
type Reply = { result: unknown } | { failure: string; isInputError: boolean };

/** A worker in a process of its own, so that a crash of ONNX Runtime does not end the trainer. */
export class WorkerProcess implements Worker {
  private readonly child: ChildProcess;

  /** `entryPath` is a module that calls `serveWorker`. */
  constructor(entryPath: string) {
    this.child = fork(entryPath, {
      serialization: 'advanced',
      // The young generation is made large enough for a round's short-lived objects. The garbage
      // collector gets no threads, because they would only take cores from the other workers.
      execArgv: [...process.execArgv, '--max-semi-space-size=64', '--single-threaded-gc'],
    });
    // A failure to start needs no report here: the next message to the process fails, and that is
    // reported.
    this.child.on('error', () => undefined);
  }

  open(settings: unknown): Promise<void> {
    return this.ask({ method: 'open', values: [settings] });
  }

  rollOut(parameters: Float32Array, assignments: Assignment[]): Promise<RolloutSummary[]> {
    return this.ask({ method: 'rollOut', values: [parameters, assignments] });
  }

  gradients(parameters: Float32Array, minibatch: number): Promise<PolicyGradient[]> {
    return this.ask({ method: 'gradients', values: [parameters, minibatch] });
  }

  validate(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    return this.ask({ method: 'validate', values: [parameters, workloads] });
  }

  serve(parameters: Float32Array, workloads: number[]): Promise<EpisodeTotal[]> {
    return this.ask({ method: 'serve', values: [parameters, workloads] });
  }

  contest(parameters: Float32Array, workloads: number[]): Promise<number[]> {
    return this.ask({ method: 'contest', values: [parameters, workloads] });
  }

  close(): void {
    this.child.kill();
  }

  private ask<Result>(request: Request): Promise<Result> {
    const { child } = this;
    return new Promise((resolve, reject) => {
      const settle = (reply: Reply): void => {
        clearTimeout(timer);
        child.off('message', settle).off('exit', onLoss);
        if ('result' in reply) resolve(reply.result as Result);
        else reject(reply.isInputError ? new InputError(reply.failure) : new Error(reply.failure));
      };
      const onLoss = (): void =>
        settle({ failure: 'a training process was lost; go on with --resume', isInputError: true });
      const timer = setTimeout(onLoss, REPLY_TIMEOUT_MS);
      child.on('message', settle).on('exit', onLoss);
      if (child.connected) child.send(request, (error) => error && onLoss());
      else onLoss();
    });
  }
}

/** The other end of a `WorkerProcess`. It ends with its parent, however that ends. */
export function serveWorker<Settings>(open: (settings: Settings) => Promise<Worker>): void {
  let worker: Worker;
  const serve = async ({ method, values }: Request): Promise<unknown> => {
    if (method !== 'open') return Reflect.apply(worker[method], worker, values) as unknown;
    worker = await open(values[0] as Settings);
    return null;
  };
  const reply = (message: Reply): void => void process.send!(message, () => undefined);
  process.on('disconnect', () => process.exit());
  process.on('message', (request: Request) => {
    serve(request).then(
      (result) => reply({ result }),
      (error: unknown) => {
        const isInputError = error instanceof InputError;
        reply({
          failure: (!isInputError && (error as Error).stack) || messageOf(error),
          isInputError,
        });
      },
    );
  });
}

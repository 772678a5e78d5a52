import { countHealthyInvokers } from '../../adapters/openwhisk/api';
import { pollUntil } from '../../adapters/process/pause';
import { InputError } from '../../lib/input-error';
import { containersOf, docker } from './docker-client';
import type { OpenWhiskScheduler } from './testbed';

const START_TIMEOUT_MS = 10 * 60_000;

/**
 * A second controller, with no plugin on its class path, and not clustered with the first. It stays
 * up between its runs, so that its JVM is as warm as the other's.
 */
export class ComposeStock implements OpenWhiskScheduler {
  readonly eventsTopic = 'events';
  private readonly name: string;
  private url: string | undefined = undefined;

  constructor(
    project: string,
    private readonly invokers: number,
    readonly kafkaBroker: string,
  ) {
    this.name = `${project}-stock-controller`;
  }

  /**
   * Runs `work` with the collectors stopped. They would cost the stock controller CPU, and the
   * agent would take its calls for outside load.
   */
  async use<Result>(work: (url: string) => Promise<Result>): Promise<Result> {
    const url = (this.url ??= await this.start());
    const isReady = (count: number): boolean => count === this.invokers;
    if (!isReady(await pollUntil(() => countHealthyInvokers(url), isReady, START_TIMEOUT_MS))) {
      throw new InputError(`the stock controller is not ready; see \`docker logs ${this.name}\``);
    }
    const collectors = await containersOf('collector');
    await docker('stop', ...collectors);
    return work(url).finally(() => docker('start', ...collectors));
  }

  /** Removes the second controller and restarts the collectors, also after a killed run. */
  async remove(): Promise<void> {
    this.url = undefined;
    await docker('start', ...(await containersOf('collector')));
    const id = await docker('ps', '--all', '--quiet', '--filter', `name=^${this.name}$`);
    if (id !== '') await docker('rm', '--force', id);
  }

  private async start(): Promise<string> {
    await docker(
      ...['compose', 'run', '--detach', '--no-deps', '--name', this.name],
      ...['--env', 'WHISKRANK_BALANCER=stock', '--publish', '127.0.0.1::8080'],
      ...['controller', 'bash', '/whiskrank/start-controller.sh', '1'],
    );
    return `http://${await docker('port', this.name, '8080')}`;
  }
}

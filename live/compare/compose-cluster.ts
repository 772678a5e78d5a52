import { setTimeout as sleep } from 'node:timers/promises';
import { countHealthyInvokers } from '../../adapters/openwhisk/api';
import { pollUntil } from '../../adapters/process/pause';
import { InputError } from '../../lib/input-error';
import { actionNamePrefix } from '../testbed-services/settings';
import { docker, listContainers, type Container } from './docker-client';
import { areOnlyStemCells, type InvokerShape } from './invoker-shape';

const SERVICES = {
  classic: ['controller', 'invoker', 'collector'],
  fpc: ['etcd', 'fpc-scheduler', 'fpc-controller', 'fpc-invoker'],
};
/** A controller that wakes first takes its invokers for dead, and then tests them. */
const MIN_SETTLE_MS = 5000;
/** FPC's timers make up for every tick that they missed, at fifty times their usual rate. */
const CATCH_UP_SHARE = 1 / 40;
const HEALTH_TIMEOUT_MS = 3 * 60_000;
/** Longer than an invoker takes to begin replacing a stem cell. */
const STEADY_MS = 1000;

/**
 * One of the testbed's two OpenWhisk clusters. The one that is not measured is paused, since it
 * then takes no CPU, and its JVMs stay warm.
 */
export class ComposeCluster {
  private pausedAtMs: number | undefined = undefined;

  constructor(
    private readonly project: string,
    private readonly kind: keyof typeof SERVICES,
    private readonly shape: InvokerShape,
  ) {}

  /** Its services' containers, running or not. */
  async containers(services: readonly string[] = SERVICES[this.kind]): Promise<Container[]> {
    const all = await listContainers(`label=com.docker.compose.project=${this.project}`);
    return all.filter(({ service }) => services.includes(service));
  }

  async isWhole(): Promise<boolean> {
    const containers = await this.containers();
    return (
      SERVICES[this.kind].every((name) => containers.some(({ service }) => service === name)) &&
      containers.every(({ state }) => state === 'running' || state === 'paused')
    );
  }

  async pause(): Promise<void> {
    if (await this.apply('pause', 'running')) this.pausedAtMs = performance.now();
  }

  /** Returns false if nothing was paused. */
  unpause(): Promise<boolean> {
    return this.apply('unpause', 'paused');
  }

  /** Unpauses it, and waits until it can be measured. */
  async wake(): Promise<void> {
    if (!(await this.unpause())) return;
    const pausedMs = performance.now() - (this.pausedAtMs ?? performance.now());
    await sleep(MIN_SETTLE_MS + pausedMs * CATCH_UP_SHARE);
    await this.awaitHealth();
  }

  async controllerUrls(): Promise<string[]> {
    const controllers = await this.containers([
      this.kind === 'fpc' ? 'fpc-controller' : 'controller',
    ]);
    const running = controllers.filter(({ state }) => state === 'running');
    const addresses = await Promise.all(running.map(({ name }) => docker('port', name, '8080')));
    return addresses.map((address) => `http://${address.split('\n')[0]}`);
  }

  async awaitHealth(): Promise<void> {
    const { count } = this.shape;
    for (const url of await this.controllerUrls()) {
      const ask = (): Promise<number> => countHealthyInvokers(url);
      const healthy = await pollUntil(ask, (some) => some === count, HEALTH_TIMEOUT_MS);
      if (healthy !== count) {
        throw new InputError(`only ${healthy} of ${count} invokers are healthy at ${url}`);
      }
    }
  }

  /** Whether, within that time, its invokers have no container but their stem cells. */
  async becomesEmpty(timeoutMs: number): Promise<boolean> {
    const isEmpty = async (): Promise<boolean> => {
      const all = await listContainers(`label=whiskrank.actions=${this.project}`);
      const prefix = actionNamePrefix(`${this.project}_FPC`);
      const own = all.filter(({ name }) => name.startsWith(prefix) === (this.kind === 'fpc'));
      return areOnlyStemCells(own, this.shape);
    };
    const staysEmpty = async (): Promise<boolean> =>
      (await isEmpty()) && (this.shape.stemCells.length === 0 || sleep(STEADY_MS).then(isEmpty));
    return pollUntil(staysEmpty, Boolean, timeoutMs);
  }

  private async apply(command: string, toState: string): Promise<boolean> {
    const containers = (await this.containers()).filter(({ state }) => state === toState);
    if (containers.length > 0) await docker(command, ...containers.map(({ name }) => name));
    return containers.length > 0;
  }
}

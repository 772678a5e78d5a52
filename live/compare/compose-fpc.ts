import { InputError } from '../../lib/input-error';
import type { ComposeCluster } from './compose-cluster';
import { docker } from './docker-client';
import type { OpenWhiskScheduler } from './testbed';

const REMOVAL_TIMEOUT_MS = 60_000;
/** OpenWhisk's default login for an invoker's own API, whose port the testbed does not publish. */
const INVOKER_LOGIN = 'invoker.user:invoker.pass';
/** The settings that an invoker of each cluster must have alike, beside the label of their shape. */
const SHARED_SETTING = /^(JAVA_OPTS|CONFIG_whisk_memory_max|CONFIG_logback_log_level)=/;

/** The cluster of the Compose profile `fpc`. */
export class ComposeFpc implements OpenWhiskScheduler {
  readonly eventsTopic = 'fpc-events';
  private isReleased = false;
  private needsRestart = false;

  constructor(
    private readonly fpc: ComposeCluster,
    private readonly classic: ComposeCluster,
    readonly kafkaBroker: string,
  ) {}

  async check(): Promise<void> {
    const remedy = 'run `docker compose --profile fpc up -d --wait`';
    if (!(await this.fpc.isWhole())) throw new InputError(`FPC is not running; ${remedy}`);
    const own = await settingsOf(this.fpc, 'fpc-invoker');
    if (own !== (await settingsOf(this.classic, 'invoker'))) {
      throw new InputError(`FPC's invokers were started with other settings; ${remedy}`);
    }
  }

  /** Runs `work` on an empty FPC cluster, with the classic one paused. */
  async use<Result>(work: (url: string) => Promise<Result>): Promise<Result> {
    const hasFailed = this.needsRestart;
    this.needsRestart = true;
    await this.classic.pause();
    try {
      await (hasFailed ? this.restart() : this.fpc.wake());
      await this.empty();
      const result = await work((await this.fpc.controllerUrls())[0]!);
      if (!(await this.fpc.isWhole())) throw new InputError("one of FPC's services has stopped");
      // Its containers would otherwise count in the classic invokers' CPU groups.
      await this.empty();
      this.needsRestart = false;
      return result;
    } finally {
      if (!this.isReleased) await this.fpc.pause().then(() => this.classic.wake());
    }
  }

  /** Leaves FPC running, also if an interrupted run ends later. */
  async release(): Promise<void> {
    this.isReleased = true;
    await this.fpc.unpause();
  }

  /** A disabled invoker removes all containers but its stem cells. */
  private async empty(): Promise<void> {
    if (await this.fpc.becomesEmpty(0)) return;
    await this.tellInvokers('disable');
    await this.awaitEmpty();
    await this.tellInvokers('enable');
    await this.fpc.awaitHealth();
    // The health test has a container too.
    await this.awaitEmpty();
  }

  private async awaitEmpty(): Promise<void> {
    if (await this.fpc.becomesEmpty(REMOVAL_TIMEOUT_MS)) return;
    throw new InputError("FPC's invokers still have containers");
  }

  private async tellInvokers(command: string): Promise<void> {
    const curl = ['curl', '--silent', '--fail', '--max-time', '30', '--user', INVOKER_LOGIN];
    for (const { name } of await this.fpc.containers(['fpc-invoker'])) {
      await docker('exec', name, ...curl, '--request', 'POST', `http://127.0.0.1:8080/${command}`);
    }
  }

  /** All stop before any starts, so that nothing old is written to the new etcd. */
  private async restart(): Promise<void> {
    await this.fpc.unpause();
    const names = (await this.fpc.containers()).map(({ name }) => name);
    await docker('stop', ...names);
    await docker('start', ...names);
    await this.fpc.awaitHealth();
  }
}

async function settingsOf(cluster: ComposeCluster, service: string): Promise<string> {
  const [first] = await cluster.containers([service]);
  const format = '{{index .Config.Labels "whiskrank.shape"}}{{range .Config.Env}}\n{{.}}{{end}}';
  const [shape, ...variables] = (await docker('inspect', '--format', format, first!.name)).split(
    '\n',
  );
  return [shape, ...variables.filter((line) => SHARED_SETTING.test(line)).sort()].join('\n');
}

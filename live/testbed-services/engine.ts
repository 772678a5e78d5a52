import { request } from 'node:http';
import { buffer } from 'node:stream/consumers';
import { z } from 'zod';
import { InputError, messageOf } from '../../lib/input-error';

const SOCKET_PATH = '/var/run/docker.sock';
const REQUEST_TIMEOUT_MS = 60_000;
const LOG_LINES = 200;
const FRAME_HEADER_BYTES = 8;
const LABEL = 'com.docker.compose';

const listSchema = z.array(z.object({ Id: z.string() }));
const containerSchema = z.object({
  Id: z.string(),
  Name: z.string(),
  RestartCount: z.int(),
  Config: z.object({ Labels: z.record(z.string(), z.string()) }),
  State: z.object({
    Status: z.string(),
    ExitCode: z.int(),
    OOMKilled: z.boolean(),
    StartedAt: z.string(),
    FinishedAt: z.string(),
    Health: z.object({ Status: z.string() }).nullish(),
  }),
});
const threadsSchema = z.object({ Processes: z.array(z.tuple([z.string(), z.string()])) });

export interface ServiceContainer {
  readonly id: string;
  readonly name: string;
  readonly service: string;
  /** Which of its service's containers it is, from 1. */
  readonly replica: number;
  /** Docker's word, such as `running`, `restarting` or `exited`. */
  readonly status: string;
  /** Undefined without a health check. */
  readonly health: string | undefined;
  readonly exitCode: number;
  readonly ranOutOfMemory: boolean;
  readonly restarts: number;
  readonly startedAtMs: number;
  /** When it last exited. */
  readonly finishedAtMs: number;
}

/**
 * A Compose project's containers, through Docker's own API. The `docker` command would cost a
 * process for each question, on a host that is busy starting.
 */
export class Engine {
  constructor(
    private readonly project: string,
    private readonly socketPath = SOCKET_PATH,
  ) {}

  /** Those of `docker compose run` are left out. */
  async containers(): Promise<ServiceContainer[]> {
    const label = [`${LABEL}.project=${this.project}`, `${LABEL}.oneoff=False`];
    const filters = encodeURIComponent(JSON.stringify({ label }));
    const listed = listSchema.parse(await this.json(`json?all=true&filters=${filters}`));
    // A container may be removed between the two questions.
    const asked = await Promise.allSettled(listed.map(({ Id }) => this.container(Id)));
    return asked.flatMap((one) => (one.status === 'fulfilled' ? [one.value] : []));
  }

  async container(id: string): Promise<ServiceContainer> {
    const { Id, Name, RestartCount, Config, State } = containerSchema.parse(
      await this.json(`${id}/json`),
    );
    return {
      id: Id,
      name: Name.slice(1),
      service: Config.Labels[`${LABEL}.service`] ?? '',
      replica: Number(Config.Labels[`${LABEL}.container-number`]),
      status: State.Status,
      health: State.Health?.Status,
      exitCode: State.ExitCode,
      ranOutOfMemory: State.OOMKilled,
      restarts: RestartCount,
      startedAtMs: Date.parse(State.StartedAt),
      finishedAtMs: Date.parse(State.FinishedAt),
    };
  }

  /** Whether one of its threads runs, or waits for a CPU or a disk. */
  async isActive({ id }: ServiceContainer): Promise<boolean> {
    const query = `ps_args=${encodeURIComponent('-Lo pid,stat')}`;
    const { Processes } = threadsSchema.parse(await this.json(`${id}/top?${query}`));
    return Processes.some(([, state]) => /^[RD]/.test(state));
  }

  /** The end of what it has written on both streams, since its latest start and `sinceMs`. */
  async log({ id, startedAtMs }: ServiceContainer, sinceMs = 0): Promise<string> {
    // Docker notes the start a moment after the process may have written.
    const since = Math.floor(Math.max(sinceMs, startedAtMs - 2000) / 1000);
    const query = `stdout=true&stderr=true&tail=${LOG_LINES}&since=${since}`;
    const frames = await this.ask('GET', `${id}/logs?${query}`);
    const pieces: Buffer[] = [];
    for (let at = 0; at + FRAME_HEADER_BYTES <= frames.length;) {
      const start = at + FRAME_HEADER_BYTES;
      at = start + frames.readUInt32BE(at + 4);
      pieces.push(frames.subarray(start, at));
    }
    return Buffer.concat(pieces).toString();
  }

  async rename({ id }: ServiceContainer, name: string): Promise<void> {
    await this.ask('POST', `${id}/rename?name=${name}`);
  }

  /** Starts it if it has exited. */
  async restart({ id }: ServiceContainer): Promise<void> {
    await this.ask('POST', `${id}/restart`);
  }

  private async json(path: string): Promise<unknown> {
    return JSON.parse((await this.ask('GET', path)).toString());
  }

  private ask(method: string, path: string): Promise<Buffer> {
    const { socketPath } = this;
    const signal = AbortSignal.timeout(REQUEST_TIMEOUT_MS);
    return new Promise<Buffer>((resolve, reject) => {
      request({ socketPath, method, path: `/containers/${path}`, signal }, (reply) => {
        const isRefused = reply.statusCode! >= 300;
        buffer(reply).then(
          (body) => (isRefused ? reject(new Error(body.toString().trim())) : resolve(body)),
          reject,
        );
      })
        .on('error', reject)
        .end();
    }).catch((error: unknown) => {
      throw new InputError(`cannot ask Docker: ${messageOf(error)}`);
    });
  }
}

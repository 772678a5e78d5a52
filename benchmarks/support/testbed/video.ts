import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { run } from '../processes';
import { Testbed } from './testbed';
import { Wsk } from './wsk';

/** The example pipeline, deployed as docs/workflows.md says, on invokers with cores of their own. */
export class VideoTestbed {
  private readonly folder = mkdtempSync(join(tmpdir(), 'whiskrank-video-'));
  readonly wsk = new Wsk(this.folder);
  private url = '';
  private auth = '';

  private constructor(readonly testbed: Testbed) {}

  static async start(invokers: number): Promise<VideoTestbed> {
    const video = new VideoTestbed(
      await Testbed.create({
        COMPOSE_PROJECT_NAME: 'whiskrank-video',
        WHISKRANK_INVOKERS: String(invokers),
        WHISKRANK_INVOKER_MEMORY_MB: '2048',
        WHISKRANK_CPU: 'cores',
        WHISKRANK_POLICY: 'darly',
      }),
    );
    const { testbed, wsk, folder } = video;
    await testbed.start();
    const variables = await testbed.replayVariables();
    video.url = variables.WHISKRANK_OPENWHISK_URL!;
    video.auth = variables.WHISKRANK_OPENWHISK_AUTH!;
    await wsk.run('property', 'set', '--apihost', video.url, '--auth', video.auth);
    const environment = { PATH: process.env.PATH, WSK_CONFIG_FILE: join(folder, 'wskprops') };
    await run('examples/video/deploy.sh', [], { environment });
    return video;
  }

  whiskrank(...args: string[]): Promise<string> {
    const environment = {
      ...process.env,
      WHISKRANK_REDIS_URL: `redis://${this.testbed.address('REDIS')}`,
    };
    return run(process.execPath, ['--import', 'tsx', 'cli/main.ts', ...args], { environment });
  }

  declare(yaml: string): Promise<string> {
    const path = join(this.folder, 'workflow.yaml');
    writeFileSync(path, yaml);
    return this.whiskrank('workflow', 'apply', path);
  }

  /** Timed at the caller. It throws unless the run succeeds. */
  async run(
    action = 'video/run',
    parameters = {},
    headers = {},
  ): Promise<{ ms: number; labels: string[] }> {
    const startedMs = performance.now();
    const reply = await fetch(
      `${this.url}/api/v1/namespaces/_/actions/${action}?blocking=true&result=true`,
      {
        method: 'POST',
        headers: {
          authorization: `Basic ${btoa(this.auth)}`,
          'content-type': 'application/json',
          ...headers,
        },
        body: JSON.stringify(parameters),
        signal: AbortSignal.timeout(70_000),
      },
    );
    const text = await reply.text();
    if (reply.status !== 200) throw new Error(`${action}: HTTP ${reply.status} ${text}`);
    return { ms: performance.now() - startedMs, ...JSON.parse(text) };
  }

  async status(name = 'video'): Promise<unknown> {
    const signal = AbortSignal.timeout(10_000);
    return (
      await fetch(`http://${this.testbed.address('AGENT')}/workflows/${name}`, { signal })
    ).json();
  }

  async destroy(): Promise<void> {
    await this.testbed.destroy();
    rmSync(this.folder, { recursive: true, force: true });
  }
}

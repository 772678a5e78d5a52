import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { run } from '../processes';

export interface Activation {
  activationId: string;
  logs: string[];
  annotations: { key: string; value: unknown }[];
  response: { success: boolean; result: unknown };
}

/** The real CLI, with its properties in `folder` and not in the user's home. */
export class Wsk {
  constructor(private readonly folder: string) {}

  run(...args: string[]): Promise<string> {
    const { PATH } = process.env;
    const environment = { PATH, WSK_CONFIG_FILE: join(this.folder, 'wskprops') };
    return run('wsk', args, { environment });
  }

  /** Replaces an action of that name. Of two `--memory` options, the later counts. */
  async create(name: string, code: string, ...options: string[]): Promise<void> {
    const path = join(this.folder, 'action.js');
    await writeFile(path, code);
    await this.run('action', 'update', name, path, '--memory', '128', ...options);
  }

  /** Blocking. */
  async invoke(name: string, parameters: Record<string, unknown> = {}): Promise<Activation> {
    return activationIn(
      await this.run('action', 'invoke', name, '--blocking', ...flags(parameters)),
    );
  }

  /** Non-blocking; gives the activation id. */
  async fire(name: string, parameters: Record<string, unknown> = {}): Promise<string> {
    const output = await this.run('action', 'invoke', name, ...flags(parameters));
    return /with id (\w{32})/.exec(output)![1]!;
  }

  async activation(id: string): Promise<Activation> {
    return activationIn(await this.run('activation', 'get', id));
  }
}

function flags(parameters: Record<string, unknown>): string[] {
  return Object.entries(parameters).flatMap(([key, value]) => ['-p', key, JSON.stringify(value)]);
}

/** A line of status comes first. */
function activationIn(output: string): Activation {
  return JSON.parse(output.slice(output.indexOf('\n')));
}

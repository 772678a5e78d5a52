import { existsSync } from 'node:fs';
import { z } from 'zod';
import { readJsonFile } from '../../adapters/files/json-file';
import { OpenWhiskApi, type StoredAction } from '../../adapters/openwhisk/api';
import { replaceFile } from '../../adapters/files/replace-file';
import { InputError } from '../../lib/input-error';
import {
  ACTION_SPELLINGS,
  DEFAULT_NAMESPACE,
  parseActionName,
} from '../../core/openwhisk/action-name';
import {
  MAX_PROFILES_MB,
  PROFILES_VERSION,
  startingProfilesSchema,
  type StartingProfiles,
} from '../../core/view/starting-profiles';
import { invokerOf, listenForMachines } from './placements';
import { profileAction, type Profiler } from './profile-action';
import { readOpenWhiskSettings } from '../../adapters/openwhisk/settings';
import { realPathOf, reserveOutputs } from '../../adapters/files/output-paths';
import { withRedis } from '../../adapters/redis/with-redis';

/** OpenWhisk's limit on a call's payload. */
const MAX_PARAMETERS_MB = 1;

export interface ProfileOptions {
  readonly out: string;
  readonly parameters?: string;
  readonly cold: number;
  readonly warm: number;
}

export type ActionProfile = StartingProfiles['functions'][number];

/** Saves each action's profile as it is done, and keeps the file's others. */
export async function profileActions(
  names: readonly string[],
  options: ProfileOptions,
): Promise<ActionProfile[]> {
  const { cold: coldCalls, warm: warmCalls } = options;
  // Replacing a link would leave the file that it points to without the new profiles.
  const out = realPathOf(options.out);
  reserveOutputs([options.parameters], [out]);
  const parameters = options.parameters
    ? await readJsonFile(z.looseObject({}), options.parameters, MAX_PARAMETERS_MB)
    : {};
  let { functions } = existsSync(out)
    ? await readJsonFile(startingProfilesSchema, out, MAX_PROFILES_MB)
    : { functions: [] };
  const api = new OpenWhiskApi(await readOpenWhiskSettings(process.env));
  const actions: StoredAction[] = [];
  for (const path of await pathsOf(api, names)) actions.push(await measurableAction(api, path));

  const machines = await withRedis(listenForMachines);
  // Save once before measuring, so that a folder that cannot be written is found before any call is
  // made.
  save(out, functions);
  const stop = new AbortController();
  for (const name of ['SIGINT', 'SIGTERM']) process.once(name, () => stop.abort());
  return withRedis(async (redis, keys) => {
    const profiler = {
      ...{ api, machines, parameters, coldCalls, warmCalls },
      invokerOf: (callId: string) => invokerOf(redis, keys, callId),
      signal: stop.signal,
      log: console.error,
    };
    const measured: ActionProfile[] = [];
    for (const action of actions) {
      const profile = await profileOf(profiler, action);
      functions = [...functions.filter((other) => other.action !== profile.action), profile];
      save(out, functions);
      measured.push(profile);
    }
    return measured;
  });
}

/**
 * The distinct actions, as `[package/]action`. Each is measured on a copy, so it must be in the
 * key's own namespace.
 */
export async function pathsOf(api: OpenWhiskApi, names: readonly string[]): Promise<string[]> {
  const paths = new Set<string>();
  let own: string | undefined;
  for (const text of names) {
    const name = parseActionName(text, 'package');
    if (!name) throw new InputError(`"${text}" is no action's name; expected ${ACTION_SPELLINGS}`);
    if (
      name.namespace !== DEFAULT_NAMESPACE &&
      name.namespace !== (own ??= await api.namespace())
    ) {
      throw new InputError(`${text} is not in the key's namespace, ${own}; use its owner's key`);
    }
    paths.add(name.path);
  }
  return [...paths];
}

async function measurableAction(api: OpenWhiskApi, path: string): Promise<StoredAction> {
  const action = await api.getAction(path);
  if (action.exec.kind !== 'sequence') return action;
  throw new InputError(`${path} is a sequence, which no invoker runs; profile its components`);
}

async function profileOf(profiler: Profiler, action: StoredAction): Promise<ActionProfile> {
  const hardware = await profileAction(profiler, action);
  const [slowest] = Object.values(hardware).sort((a, b) => b.runMs - a.runMs);
  if (!slowest) throw new InputError(`${action.name} was measured on no class of invoker`);
  return {
    action: `${action.namespace}/${action.name}`,
    ...{ runMs: slowest.runMs, runCalls: profiler.warmCalls },
    ...{ startMs: slowest.startMs, startCalls: profiler.coldCalls },
    hardware,
  };
}

function save(path: string, functions: readonly ActionProfile[]): void {
  replaceFile(path, `${JSON.stringify({ version: PROFILES_VERSION, functions }, null, 2)}\n`);
}

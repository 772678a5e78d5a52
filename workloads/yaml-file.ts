import { readFile } from 'node:fs/promises';
import { parse } from 'yaml';
import { InputError, messageOf } from '../lib/input-error';
import { refuseLfsPointer } from '../lib/lfs-pointer';
import { BYTES_PER_MB } from '../lib/units';
import { refuseUnreadable, statInput } from './input-file';

export interface YamlKind {
  /** As in "a scenario file". */
  readonly noun: string;
  readonly fields: string;
  readonly maxMb: number;
}

export const SCENARIO_FILE: YamlKind = {
  noun: 'scenario',
  fields: 'version, name, invokers, functions and traffic',
  maxMb: 4,
};

/**
 * Hints for mistakes that come from pasting out of an editor or a web page, and that the parser's
 * message does not name.
 */
const HINTS: readonly [RegExp, string][] = [
  [/^ *\t/m, 'indent with spaces, not tabs'],
  [/(^ *|[:-])\u00a0/m, 'replace its no-break spaces with plain ones'],
  [/^```/m, 'remove the lines that begin with ```'],
];

/** Gives its mapping, or undefined if the path is no file. */
export async function readYamlFile(path: string, kind: YamlKind): Promise<object | undefined> {
  const stats = await statInput(path);
  if (!stats?.isFile()) return undefined;
  if (stats.size > kind.maxMb * BYTES_PER_MB) {
    throw new InputError(`${path}: a ${kind.noun} file may hold at most ${kind.maxMb} MB`);
  }
  const text = new TextDecoder().decode(await readFile(path).catch(refuseUnreadable(path)));
  refuseLfsPointer(path, text);
  if (text.includes('\0')) throw new InputError(`${path}: not UTF-8 text; save it as UTF-8`);
  let document: unknown;
  try {
    document = parse(text.replace(/\r\n?/g, '\n'), { merge: true, logLevel: 'error' });
  } catch (error) {
    // Below its first line, the library's message quotes the file.
    const [reason] = messageOf(error).split(/:?\n/);
    const hints = HINTS.filter(([cause]) => cause.test(text)).map(([, hint]) => hint);
    throw new InputError(`${path}: not valid YAML: ${[reason, ...hints].join('; ')}`);
  }
  if (typeof document !== 'object' || document === null || Array.isArray(document)) {
    throw new InputError(`${path}: not a ${kind.noun}; expected YAML with ${kind.fields}`);
  }
  return document;
}

import * as fs from 'node:fs';
import { basename, dirname, extname, join, resolve } from 'node:path';
import { lockOutput } from './output-lock';
import { InputError } from '../../lib/input-error';

/** As many as Linux follows. */
const MAX_LINKS = 40;
const STDOUT_DESCRIPTOR = 1;

type Paths = readonly (string | undefined)[];

/** Refuses outputs that would destroy something, and keeps other runs from writing the rest. */
export function reserveOutputs(inputs: Paths, outputs: Paths): void {
  refuseSharedFiles(inputs, outputs);
  for (const output of outputs.filter((path) => path !== undefined)) {
    const path = realPathOf(output);
    // A device or a pipe needs no lock, and opening a bad path gives the better message.
    if (statOf(output)?.isFile() !== false && isWritable(dirname(path))) lockOutput(path);
  }
}

/**
 * Refuses an output that would replace an input or another output, under whatever name. A folder
 * that is read is among the `inputs` together with its files, and no new file of their kind may be
 * written into it.
 */
export function refuseSharedFiles(inputs: Paths, outputs: Paths): void {
  const read = inputs.filter((path) => path !== undefined);
  const taken = new Map(read.map((path) => [identityOf(path), `the input ${path}`]));
  const stdout = fs.fstatSync(STDOUT_DESCRIPTOR, { bigint: true });
  if (stdout.isFile()) taken.set(inodeOf(stdout), 'standard output');
  for (const output of outputs.filter((path) => path !== undefined)) {
    const other = taken.get(identityOf(output));
    if (other) {
      throw new InputError(
        `${output} is named twice, as it is also ${other}; give each output a file of its own`,
      );
    }
    taken.set(identityOf(output), `the output ${output}`);
    const folder = folderReading(output, read) ?? folderReading(realPathOf(output), read);
    if (folder) {
      throw new InputError(`${output} would become part of the input ${folder}; write elsewhere`);
    }
  }
}

/** Where a write to `path` lands. Unlike `realpath`, it takes a file that does not exist yet. */
export function realPathOf(path: string, links = 0): string {
  if (!statOf(dirname(path))?.isDirectory()) return resolve(path);
  const folder = fs.realpathSync.native(dirname(path));
  const own = join(folder, basename(path));
  if (links === MAX_LINKS || !statOf(own, fs.lstatSync)?.isSymbolicLink()) return own;
  return realPathOf(resolve(folder, fs.readlinkSync(own)), links + 1);
}

function folderReading(output: string, inputs: readonly string[]): string | undefined {
  const parent = identityOf(dirname(output));
  const folder = inputs.find((path) => identityOf(path) === parent);
  const kind = extname(output).toLowerCase();
  const isSibling = (path: string): boolean =>
    extname(path).toLowerCase() === kind && identityOf(dirname(path)) === parent;
  return folder && inputs.some(isSibling) ? folder : undefined;
}

/** The same for every name of a file, hard links and another letter case included. */
function identityOf(path: string): string {
  const stats = statOf(path);
  return stats ? inodeOf(stats) : realPathOf(path);
}

function inodeOf({ dev, ino }: fs.BigIntStats): string {
  return `${dev}:${ino}`;
}

/** Undefined on any error. Whatever reads or writes the path later reports the reason. */
function statOf(path: string, stat = fs.statSync): fs.BigIntStats | undefined {
  try {
    return stat(path, { bigint: true });
  } catch {
    return undefined;
  }
}

function isWritable(folder: string): boolean {
  try {
    fs.accessSync(folder, fs.constants.W_OK);
    return true;
  } catch {
    return false;
  }
}

import { InputError } from './input-error';

const FIRST_LINE = /^\s*version https:\/\/git-lfs\.github\.com\/spec\//;
const HEAD_BYTES = 64;

/** Follows the file's name in a message. */
export const LFS_POINTER =
  'this is a Git LFS pointer, not the data; run "git lfs pull" in its repository';

/** A clone made without Git LFS has a few lines of text in place of each large file. */
export function isLfsPointer(head: string | Uint8Array): boolean {
  const text =
    typeof head === 'string' ? head : String.fromCharCode(...head.subarray(0, HEAD_BYTES));
  return FIRST_LINE.test(text);
}

export function refuseLfsPointer(path: string, head: string | Uint8Array): void {
  if (isLfsPointer(head)) throw new InputError(`${path}: ${LFS_POINTER}`);
}

import { InputError } from './input-error';

const FIRST_LINE = /^\s*version https:\/\/git-lfs\.github\.com\/spec\//;

/** A clone made without Git LFS has a few lines of text in place of each large file. */
export function refuseLfsPointer(path: string, firstText: string): void {
  if (!FIRST_LINE.test(firstText)) return;
  throw new InputError(
    `${path}: this is a Git LFS pointer, not the data; run "git lfs pull" in its repository`,
  );
}

/**
 * Gives each invoker that has no fresh sample the mean of those that have one, so that a dead
 * collector neither attracts nor repels calls. With no sample at all, each gets `whenAllMissing`.
 */
export function fillMissingWithMean(
  rows: readonly (readonly number[] | undefined)[],
  whenAllMissing: readonly number[],
): readonly (readonly number[])[] {
  const present = rows.filter((row) => row !== undefined);
  if (present.length === rows.length) return present;
  const filler =
    present.length === 0
      ? whenAllMissing
      : whenAllMissing.map(
          (_, column) => present.reduce((total, row) => total + row[column]!, 0) / present.length,
        );
  return rows.map((row) => row ?? filler);
}

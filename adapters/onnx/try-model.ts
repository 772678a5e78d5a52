import type { Scorer } from '../../core/policies/network';
import { Random } from '../../lib/random';

const TRIAL_ROWS = 5;
/** Sums of float32 that are taken in another order differ by far less, of the largest score. */
const TOLERANCE = 1e-3;

/** Returns how many values the network gives for a row, or throws if it breaks the contract. */
export async function tryModel(scorer: Scorer, inputs: number): Promise<number> {
  const random = new Random('trial');
  const features = Float32Array.from({ length: TRIAL_ROWS * inputs }, () => random.uniform() / 2);
  const alone: number[] = [];
  let width: number | undefined;
  const score = async (first: number, rows: number): Promise<Float32Array> => {
    const scores = await scorer
      .score(features.slice(first * inputs, (first + rows) * inputs), rows)
      .catch((cause: unknown) => {
        // With 1 row the runtime's own reason says most. With more, the rows are the reason.
        if (rows === 1) throw cause;
        throw new Error(`it scores 1 row but fails on ${rows}; export it for any number of rows`);
      });
    width ??= scores.length === 2 * rows ? 2 : 1;
    if (scores.length !== rows * width) {
      throw new Error(`it gave ${scores.length} scores for ${rows} rows`);
    }
    if (!scores.every(Number.isFinite)) throw new Error('its scores are not finite numbers');
    return scores;
  };
  for (let row = 0; row < TRIAL_ROWS; row++) alone.push(...(await score(row, 1)));
  const together = await score(0, TRIAL_ROWS);
  const allowed = TOLERANCE * Math.max(...alone.map(Math.abs));
  if (alone.some((value, at) => Math.abs(value - together[at]!) > allowed)) {
    throw new Error(
      "a row's scores change with the other rows; leave out any softmax, attention or batch " +
        'normalisation across rows, and any dropout',
    );
  }
  if (alone.every((value) => value === 1)) {
    throw new Error('it scores every row 1, as a softmax over one output does; leave that out');
  }
  return width!;
}

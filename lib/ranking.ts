/** Enough for the plugin to find an invoker that is still up, and small on a large cluster. */
export const MAX_RANKED = 8;

/** The indices of the highest scores, best first. Equal scores keep their order. */
export function rankTop(scores: ArrayLike<number>, limit: number = MAX_RANKED): number[] {
  // It is made at its full size, because V8 grows an empty array to seventeen places at the first
  // push.
  const best = new Array<number>(Math.min(limit, scores.length));
  for (let index = 0; index < scores.length; index++) {
    const score = scores[index]!;
    let place = Math.min(limit, index);
    for (; place > 0 && scores[best[place - 1]!]! < score; place--) {
      if (place < limit) best[place] = best[place - 1]!;
    }
    if (place < limit) best[place] = index;
  }
  return best;
}

export function areUsableScores(scores: ArrayLike<number>, candidates: number): boolean {
  for (let index = 0; index < scores.length; index++) {
    if (!Number.isFinite(scores[index])) return false;
  }
  return scores.length === candidates;
}

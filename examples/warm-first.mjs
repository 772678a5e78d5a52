// A policy of one's own: whiskrank evaluate --policy hashing,examples/warm-first.mjs
export const version = 1;
export const readsSamples = false;

/** A warm container is worth this many more calls in flight. */
const WARM_BONUS_CALLS = 3;
const FULL_PENALTY_CALLS = 10;

export function createPolicy({ random }) {
  return ({ candidates }) =>
    candidates.map(
      ({ warmSlots, hasRoom, callsInFlight }) =>
        (warmSlots > 0 ? WARM_BONUS_CALLS : 0) -
        (hasRoom ? 0 : FULL_PENALTY_CALLS) -
        callsInFlight +
        // Less than one call, so it only breaks ties.
        random(),
    );
}

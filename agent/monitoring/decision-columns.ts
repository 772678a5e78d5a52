import type { PolicyDefinition } from '../../core/policies/policy';
import { FEATURE_SETS } from '../../core/registry/feature-sets';
import type { PlaceCommand } from '../../core/scheduling/commands';
import type { InvokerState } from '../../core/view/invoker-state';
import { MAX_RANKED } from '../../lib/ranking';
import type { InputDifference, RankedInvoker, RecordedDecision } from './activation';

const MAX_INPUTS = Math.max(...FEATURE_SETS.map(({ featureNames }) => featureNames.length));
const INPUTS_SHOWN = 6;

enum Field {
  Shadow,
  UsualPlace,
  DecisionMs,
  HeldMs,
  Usable,
  Scored,
  RankedCount,
  Count,
}

enum RankField {
  Invoker,
  Score,
  WarmSlots,
  CallsInFlight,
  UnreservedMb,
  Count,
}

const WIDTH = Field.Count + MAX_RANKED * RankField.Count;

/** A decision for each slot, copied into arrays that never grow. */
export class DecisionColumns {
  private readonly numbers: Float64Array;
  /** Two rows a slot: the winner's and the runner-up's. */
  private readonly inputs: Float32Array;
  // Only the names are kept, since a reference to the policy would keep a swapped-out model in
  // memory.
  private readonly policies: (string | undefined)[];
  private readonly featureSets: (string | undefined)[];

  constructor(slots: number) {
    this.numbers = new Float64Array(slots * WIDTH);
    this.inputs = new Float32Array(slots * 2 * MAX_INPUTS);
    this.policies = new Array<undefined>(slots).fill(undefined);
    this.featureSets = new Array<undefined>(slots).fill(undefined);
  }

  clear(slot: number): void {
    this.policies[slot] = undefined;
  }

  set(slot: number, command: PlaceCommand, policy: PolicyDefinition, decisionMs: number): void {
    const { arrival, request, ranked, snapshots } = command;
    const { numbers } = this;
    const row = slot * WIDTH;
    const rankedCount = Math.min(MAX_RANKED, snapshots?.length ?? 0);
    this.policies[slot] = policy.name;
    numbers[row + Field.Shadow] = arrival.shadow ? 1 : 0;
    numbers[row + Field.UsualPlace] = command.scoring.isUsualPlace ? 1 : 0;
    numbers[row + Field.DecisionMs] = decisionMs;
    numbers[row + Field.HeldMs] = request.holding?.heldMs ?? 0;
    numbers[row + Field.Usable] = request.usableCount;
    numbers[row + Field.Scored] = request.candidates.length;
    numbers[row + Field.RankedCount] = rankedCount;
    for (let rank = 0; rank < rankedCount; rank++) {
      const snapshot = snapshots![rank]!;
      const at = row + Field.Count + rank * RankField.Count;
      numbers[at + RankField.Invoker] = ranked[rank]!;
      numbers[at + RankField.Score] = snapshot.score;
      numbers[at + RankField.WarmSlots] = snapshot.warmSlots;
      numbers[at + RankField.CallsInFlight] = snapshot.callsInFlight;
      numbers[at + RankField.UnreservedMb] = snapshot.unreservedMb;
    }
    this.featureSets[slot] = this.copyInputs(slot, command) ? policy.model?.featureSet : undefined;
  }

  /** The invoker that a shadow decision ranked first; undefined for any other call. */
  shadowChoice(slot: number): number | undefined {
    const row = slot * WIDTH;
    if (this.policies[slot] === undefined || !this.numbers[row + Field.Shadow]) return undefined;
    return this.numbers[row + Field.Count + RankField.Invoker];
  }

  get(slot: number): RecordedDecision | null {
    const policy = this.policies[slot];
    if (policy === undefined) return null;
    const row = this.numbers.subarray(slot * WIDTH, (slot + 1) * WIDTH);
    return {
      policy,
      shadow: row[Field.Shadow] === 1,
      usualPlace: row[Field.UsualPlace] === 1,
      decisionMs: row[Field.DecisionMs]!,
      heldMs: row[Field.HeldMs]!,
      usableInvokers: row[Field.Usable]!,
      scoredInvokers: row[Field.Scored]!,
      ranked: Array.from({ length: row[Field.RankedCount]! }, (_, rank) => rankedAt(row, rank)),
      inputs: this.differingInputs(slot),
    };
  }

  private copyInputs(slot: number, { request, scoring, ranked }: PlaceCommand): boolean {
    const { features } = scoring;
    if (!features || ranked.length < 2) return false;
    const width = features.length / request.candidates.length;
    if (width > MAX_INPUTS) return false;
    for (let rank = 0; rank < 2; rank++) {
      const from = indexOf(request.candidates, ranked[rank]!) * width;
      const to = (2 * slot + rank) * MAX_INPUTS;
      for (let at = 0; at < width; at++) this.inputs[to + at] = features[from + at]!;
    }
    return true;
  }

  private differingInputs(slot: number): InputDifference[] {
    const names = FEATURE_SETS.find(({ name }) => name === this.featureSets[slot])?.featureNames;
    const rows = this.inputs.subarray(2 * slot * MAX_INPUTS);
    const gap = ({ winner, runnerUp }: InputDifference): number => Math.abs(winner - runnerUp);
    return (names ?? [])
      .map((name, at) => ({ name, winner: rows[at]!, runnerUp: rows[MAX_INPUTS + at]! }))
      .filter((input) => gap(input) > 0)
      .sort((a, b) => gap(b) - gap(a))
      .slice(0, INPUTS_SHOWN);
  }
}

function rankedAt(row: Float64Array, rank: number): RankedInvoker {
  const at = Field.Count + rank * RankField.Count;
  return {
    invoker: row[at + RankField.Invoker]!,
    score: row[at + RankField.Score]!,
    warmSlots: row[at + RankField.WarmSlots]!,
    callsInFlight: row[at + RankField.CallsInFlight]!,
    unreservedMb: row[at + RankField.UnreservedMb]!,
  };
}

/** By bisection, as candidates are in order of id. */
function indexOf(candidates: readonly InvokerState[], id: number): number {
  let low = 0;
  let high = candidates.length - 1;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (candidates[middle]!.id < id) low = middle + 1;
    else high = middle;
  }
  return low;
}

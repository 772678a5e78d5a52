import type { PlaceCommand } from '../../core/scheduling/commands';
import type { PolicyDefinition } from '../../core/policies/policy';
import {
  completionMsOf,
  type Acknowledgement,
  type TrackedCall,
} from '../../core/view/tracked-call';
import type { AgentListener } from '../listener';
import type { Activation, Ending, Placement } from './activation';
import { CallSlots, NO_SLOT } from './call-slots';
import { DecisionColumns } from './decision-columns';
import { TextColumn } from './text-column';

export const CALLS_KEPT = 4096;
const ACTION_WIDTH = 160;
const FALLBACK_WIDTH = 64;
const OUTCOMES: readonly Acknowledgement[] = ['ok', 'system-error', 'forced'];

/** NaN stands for what has not happened. */
enum Field {
  AtMs,
  Invoker,
  FellBack,
  Standing,
  WaitedMs,
  Outcome,
  CompletionMs,
  GuessedCold,
  WaitMs,
  InitMs,
  RunMs,
  StatusCode,
  Count,
}

/**
 * The latest calls, for explaining them. All is copied into arrays made at the start: an object
 * kept for each call would survive, and so lengthen, every collection of the young generation.
 */
export class RecentCalls implements AgentListener {
  /** Shadow decisions whose first choice was, and was not, where OpenWhisk put the call. */
  readonly shadow = { agreed: 0, differed: 0 };
  private readonly slots: CallSlots;
  private readonly decisions: DecisionColumns;
  private readonly actions: TextColumn;
  private readonly fallbacks: TextColumn;
  private readonly numbers: Float64Array;

  constructor(capacity: number = CALLS_KEPT) {
    this.slots = new CallSlots(capacity);
    this.decisions = new DecisionColumns(capacity);
    this.actions = new TextColumn(capacity, ACTION_WIDTH);
    this.fallbacks = new TextColumn(capacity, FALLBACK_WIDTH);
    this.numbers = new Float64Array(capacity * Field.Count);
  }

  onDecision(command: PlaceCommand, policy: PolicyDefinition, decisionMs: number): void {
    const { callId, action } = command.arrival;
    const slot = this.add(callId, action.name, command.request.nowMs);
    this.decisions.set(slot, command, policy, decisionMs);
  }

  onPlaced(call: Readonly<TrackedCall>): void {
    let slot = this.slots.find(call.callId);
    if (slot === NO_SLOT) slot = this.add(call.callId, call.action.name, call.placedAtMs);
    const row = slot * Field.Count;
    this.numbers[row + Field.Invoker] = call.invokerId;
    this.numbers[row + Field.WaitedMs] = call.waitedMs;
    this.numbers[row + Field.FellBack] = call.fallback === null ? 0 : 1;
    this.numbers[row + Field.Standing] = call.isStanding ? 1 : 0;
    if (call.fallback !== null) this.fallbacks.set(slot, call.fallback);
    const choice = this.decisions.shadowChoice(slot);
    if (choice !== undefined) this.shadow[choice === call.invokerId ? 'agreed' : 'differed']++;
  }

  onSettled(call: Readonly<TrackedCall>): void {
    const slot = this.slots.find(call.callId);
    if (slot === NO_SLOT) return;
    const { numbers } = this;
    const row = slot * Field.Count;
    numbers[row + Field.Outcome] = OUTCOMES.indexOf(call.acknowledgement!);
    numbers[row + Field.CompletionMs] = completionMsOf(call);
    numbers[row + Field.GuessedCold] = call.guessedCold ? 1 : 0;
    if (!call.timing) return;
    numbers[row + Field.WaitMs] = call.timing.waitMs;
    numbers[row + Field.InitMs] = call.timing.initMs;
    numbers[row + Field.RunMs] = call.timing.runMs;
    numbers[row + Field.StatusCode] = call.timing.statusCode;
  }

  find(callId: string): Activation | undefined {
    const slot = this.slots.find(callId);
    return slot === NO_SLOT ? undefined : this.read(slot);
  }

  /** The newest first. */
  latest(limit: number): Activation[] {
    return this.slots.latest(limit).map((slot) => this.read(slot));
  }

  private add(callId: string, actionName: string, atMs: number): number {
    const slot = this.slots.add(callId);
    const row = slot * Field.Count;
    this.numbers[row + Field.AtMs] = atMs;
    this.numbers[row + Field.Invoker] = NaN;
    this.numbers[row + Field.Outcome] = NaN;
    this.numbers[row + Field.RunMs] = NaN;
    this.actions.set(slot, actionName);
    this.decisions.clear(slot);
    return slot;
  }

  private read(slot: number): Activation {
    const row = this.numbers.subarray(slot * Field.Count, (slot + 1) * Field.Count);
    return {
      id: this.slots.idAt(slot),
      action: this.actions.get(slot),
      atMs: row[Field.AtMs]!,
      decision: this.decisions.get(slot),
      placement: this.placementOf(slot, row),
      ending: endingOf(row),
    };
  }

  private placementOf(slot: number, row: Float64Array): Placement | null {
    if (Number.isNaN(row[Field.Invoker])) return null;
    return {
      invoker: row[Field.Invoker]!,
      fallback: row[Field.FellBack] ? this.fallbacks.get(slot) : null,
      standing: row[Field.Standing] ? true : undefined,
      waitedMs: row[Field.WaitedMs]!,
    };
  }
}

function endingOf(row: Float64Array): Ending | null {
  const outcome = OUTCOMES[row[Field.Outcome]!];
  if (!outcome) return null;
  const timing = {
    waitMs: row[Field.WaitMs]!,
    initMs: row[Field.InitMs]!,
    runMs: row[Field.RunMs]!,
    statusCode: row[Field.StatusCode]!,
  };
  return {
    outcome,
    completionMs: row[Field.CompletionMs]!,
    guessedCold: row[Field.GuessedCold] === 1,
    timing: Number.isNaN(timing.runMs) ? null : timing,
  };
}

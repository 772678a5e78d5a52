import { Hashing } from '../../core/policies/hashing';
import { Random } from '../../lib/random';
import type { Scenario } from '../../workloads/scenario';
import type { DetailedTimeline, Span } from '../../workloads/timeline';
import { TimelinePlayer } from '../../workloads/timeline-player';
import { Episode } from '../episode';
import { withContext } from '../traffic/context';

/** A call's times, as its record or its replay has them. `call` is its index in the timeline. */
export interface CallTimes {
  readonly call: number;
  readonly waitMs: number;
  readonly initMs: number;
  readonly runMs: number;
}

/** Plays parts of a history under OpenWhisk's own rule. */
export class StockReplay {
  private readonly player: TimelinePlayer;

  constructor(
    private readonly scenario: Scenario,
    timeline: DetailedTimeline,
  ) {
    this.player = new TimelinePlayer(scenario, timeline);
  }

  /** Each `draw` meets other luck. */
  async play(span: Span, draw = 0): Promise<CallTimes[]> {
    const { workload, ownIndexes } = withContext(this.player.workloadOf(span));
    const times: CallTimes[] = [];
    await new Episode({
      cluster: this.scenario,
      workload,
      policy: new Hashing(new Random('stock replay', 'policy', draw)),
      random: new Random('stock replay', 'cluster', draw),
      onEvent(event) {
        if (event.type !== 'timing') return;
        const index = ownIndexes[Number(event.callId)]!;
        const { waitMs = 0, initMs, runMs } = event;
        if (index >= 0) times.push({ call: span.first + index, waitMs, initMs, runMs });
      },
    }).run();
    return times;
  }
}

export function recordedTimes({ details }: DetailedTimeline, call: number): CallTimes {
  const { waitMs, initMs, runMs } = details;
  return { call, waitMs: waitMs[call]!, initMs: initMs[call]!, runMs: runMs[call]! };
}

/** Spans that cover `span`, none with more than `maxCalls`. */
export function piecesOf({ first, end }: Span, maxCalls: number): Span[] {
  return Array.from({ length: Math.ceil((end - first) / maxCalls) }, (_, piece) => {
    return { first: first + piece * maxCalls, end: Math.min(end, first + (piece + 1) * maxCalls) };
  });
}

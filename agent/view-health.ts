import type { Logger } from '../adapters/process/logger';
import {
  hasManyWrongGuesses,
  RECENT_GUESSES,
  someOf,
  type ViewReport,
} from '../core/protocol/reports';
import type { ClusterView } from '../core/view/cluster-view';
import type { TrackedCall } from '../core/view/tracked-call';
import type { AgentListener } from './listener';

/** Watches how well the view knows the real containers, and logs when that changes. */
export class ViewHealth implements AgentListener {
  /** A ring of the latest guesses that a timing record judged, with 1 for a wrong one. */
  private readonly wasWrong = new Uint8Array(RECENT_GUESSES);
  private judged = 0;
  private wrong = 0;
  private isWarnedOfGuesses = false;
  private readonly withoutReuse = new Set<number>();

  constructor(
    private readonly viewOf: () => ClusterView,
    private readonly logger: Logger,
  ) {}

  onSettled({ timing, guessedCold, invokerId }: Readonly<TrackedCall>): void {
    if (!timing) return;
    this.noteGuess(timing.initMs > 0 !== guessedCold);
    this.noteReuse(invokerId);
  }

  report(): ViewReport {
    const ids = [...this.withoutReuse].sort((a, b) => a - b);
    return {
      wrongGuesses: this.wrong,
      invokersWithoutReuse: someOf(ids),
    };
  }

  private noteGuess(isWrong: boolean): void {
    const slot = this.judged++ % RECENT_GUESSES;
    this.wrong += Number(isWrong) - this.wasWrong[slot]!;
    this.wasWrong[slot] = Number(isWrong);
    // The warning is armed again only well below its limit, so that it does not repeat at the
    // limit.
    if (!hasManyWrongGuesses(2 * this.wrong)) this.isWarnedOfGuesses = false;
    if (this.isWarnedOfGuesses || !hasManyWrongGuesses(this.wrong)) return;
    this.isWarnedOfGuesses = true;
    this.logger.warn(
      { wrong: this.wrong, of: Math.min(this.judged, RECENT_GUESSES) },
      'many guesses of warm or cold were wrong; `whiskrank doctor` lists the likely causes',
    );
  }

  private noteReuse(invoker: number): void {
    const { reusesContainers } = this.viewOf().invokers.get(invoker).pool.lifetime;
    if (reusesContainers !== this.withoutReuse.has(invoker)) return;
    if (reusesContainers) {
      this.withoutReuse.delete(invoker);
      this.logger.info({ invoker }, 'an invoker reuses its containers again');
    } else {
      this.withoutReuse.add(invoker);
      this.logger.warn(
        { invoker },
        'an invoker does not reuse idle containers, so its calls start cold; see if it can pause them',
      );
    }
  }
}

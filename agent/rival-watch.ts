import type { Logger } from '../adapters/process/logger';
import type { Aged } from '../adapters/redis/reports';
import type { ControllerReport } from '../core/protocol/reports';
import { describeRivals, RIVAL_REMEDY } from '../core/protocol/rivals';

/**
 * Two controllers with one id overwrite each other's report, so a rival shows only now and then.
 */
const READS_UNTIL_GONE = 3;

/**
 * Logs that controllers have stepped aside for a rival. They then send no events, so this reads
 * their reports.
 */
export class RivalWatch {
  private readsWithoutRival = READS_UNTIL_GONE;

  constructor(private readonly logger: Logger) {}

  get isPrefixShared(): boolean {
    return this.readsWithoutRival < READS_UNTIL_GONE;
  }

  read(controllers: readonly Aged<ControllerReport>[]): void {
    const wasShared = this.isPrefixShared;
    const [sentence] = describeRivals(controllers.filter(({ isLive }) => isLive));
    this.readsWithoutRival = sentence ? 0 : this.readsWithoutRival + 1;
    if (sentence && !wasShared) this.logger.error(`${sentence} ${RIVAL_REMEDY}`);
    if (wasShared && !this.isPrefixShared) this.logger.info('the prefix is no longer shared');
  }
}

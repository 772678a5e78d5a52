import { randomUUID } from 'node:crypto';
import type { FigureStore } from './figure-store';
import type { OpenWhiskApi } from '../../adapters/openwhisk/api';
import type { ReasonCounts } from '../../adapters/process/reason-counts';
import { RecentMap } from '../../lib/recent-map';
import type { Candidate } from '../core/candidate';
import { NoMatch } from '../core/criteria';
import type { SelectionRequest, Feedback } from '../core/messages';
import type { Selector } from '../core/selectors/selector';
import type { Catalogue, IgnoredAction } from '../core/variant';
import { VariantPool, type Selection } from '../core/variant-pool';
import { CatalogueReader } from './catalogue-reader';
import type { Selected, VariantFigures, VariantList } from '../client/client';
import type { ClusterFollower } from './cluster-follower';
import { FigureSaver } from './figure-saver';
import { Refusal } from './refusal';

/** Caps the selections that await feedback. At least the latest half of this number are kept. */
const MAX_SELECTIONS = 20_000;

/** All that is known of one namespace. Tenants share nothing that a caller can change. */
export class Tenant {
  usedAtMs = performance.now();
  readonly pool: VariantPool;
  readonly saver: FigureSaver;
  private readonly reader: CatalogueReader;
  private readonly selections = new RecentMap<Selection>(MAX_SELECTIONS);
  private ignored: readonly IgnoredAction[] = [];

  constructor(
    selector: Selector,
    store: FigureStore,
    private readonly cluster: ClusterFollower,
    fallbacks: ReasonCounts,
  ) {
    this.pool = new VariantPool(selector);
    this.saver = new FigureSaver(this.pool, store, fallbacks);
    this.reader = new CatalogueReader((catalogue) => this.adopt(catalogue), fallbacks);
  }

  async select(request: SelectionRequest, api: OpenWhiskApi, eager = false): Promise<Selected> {
    await this.reader.refresh(api, { eager });
    try {
      const selection = this.pool.select(request, this.cluster.loads(), performance.now());
      const selectionId = randomUUID();
      this.selections.set(selectionId, selection);
      return { selectionId, action: `/${selection.candidate.variant.name}` };
    } catch (error) {
      if (!(error instanceof NoMatch)) throw error;
      // The action may have been created a moment ago.
      if (!eager) return this.select(request, api, true);
      const [first] = this.ignored;
      const hint = first ? ` (/${first.action} is left out for its ${first.reason})` : '';
      throw new Refusal('no-match', error.message + hint, { criterion: error.criterion });
    }
  }

  report(selectionId: string, feedback: Feedback): void {
    const selection = this.selections.take(selectionId);
    if (!selection) {
      throw new Refusal('unknown-selection', 'no such selection awaits feedback from you');
    }
    if (this.pool.report(selection, feedback, performance.now())) {
      this.saver.noteChanged(selection.candidate.variant.name);
    }
  }

  async list(api: OpenWhiskApi): Promise<VariantList> {
    await this.reader.refresh(api, { eager: true });
    return {
      variants: this.pool.candidates.map(figuresOf),
      ignored: this.ignored.map(({ action, reason }) => ({ action: `/${action}`, reason })),
    };
  }

  private async adopt({ variants, ignored }: Catalogue): Promise<void> {
    this.ignored = ignored;
    for (const name of this.pool.setVariants(variants)) this.saver.noteChanged(name);
    await this.saver.restore();
  }
}

function figuresOf({ variant, figures }: Candidate): VariantFigures {
  const { name, task, input, output, statedAccuracy } = variant;
  const { warm, coldStarts, startMs, confidences, meanConfidence, failureShare } = figures;
  return {
    action: `/${name}`,
    task,
    input,
    output,
    statedAccuracy,
    failureShare,
    networkMs: Object.fromEntries(figures.networks.map(({ client, delayMs }) => [client, delayMs])),
    ...(warm.calls > 0 && { meanMs: warm.meanMs, perUnitMs: warm.perUnitMs }),
    ...(coldStarts > 0 && { startMs }),
    ...(confidences > 0 && { meanConfidence }),
  };
}

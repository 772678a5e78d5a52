import { bucketScore } from '../core/latency-score';
import { mean, percentile, sum } from '../../lib/statistics';
import {
  bestMeanConfidence,
  type CaseLabel,
  type SelectionCase,
  type ServedRequest,
} from '../simulation/cases';
import {
  meanInterval,
  plainMeanInterval,
  pooledMean,
  shareInterval,
  type EpisodeTotal,
  type Interval,
} from '../../lib/intervals';

export interface Means {
  readonly meanFctMs: number;
  readonly meanFctIntervalMs: Interval | null;
  readonly meanAccuracy: number;
  readonly meanAccuracyInterval: Interval | null;
}

export interface SelectorSummary extends Means {
  /** The selector's name. */
  readonly policy: string;
  readonly calls: number;
  readonly medianFctMs: number;
  readonly p95FctMs: number;
  readonly p99FctMs: number;
  readonly coldStartRate: number;
  readonly medianAccuracy: number;
  /** The caller's weighted sum, by the thesis's scores, of what each request really got. */
  readonly objective: number;
  /** Of the objective less the reference's, paired by episode. */
  readonly objectiveGainInterval: Interval | null;
}

export interface CaseSummary extends SelectorSummary {
  readonly favourite: { readonly variant: string; readonly share: number };
  readonly phases: readonly (Means & { readonly latencyWeight: number })[];
}

export interface CaseResult extends CaseLabel {
  readonly policies: readonly CaseSummary[];
}

export interface SelectorComparison {
  readonly reference: string;
  /** Over all cases of the first experiment. */
  readonly policies: readonly SelectorSummary[];
  readonly cases: readonly CaseResult[];
}

export interface ComparisonPlan {
  readonly selectors: readonly string[];
  readonly reference: string;
  readonly episodes: number;
  serve(selectionCase: SelectionCase, selector: string, episode: number): Promise<ServedRequest[]>;
}

type Scored = ServedRequest & { readonly objective: number };
/** A selector's requests, by episode. */
type Episodes = Scored[][];

export async function compareSelectors(
  cases: readonly SelectionCase[],
  plan: ComparisonPlan,
): Promise<SelectorComparison> {
  const { selectors, reference } = plan;
  const headline = selectors.map((): Episodes => Array(plan.episodes).fill([]));
  const referenceIndex = selectors.indexOf(reference);
  const results: CaseResult[] = [];
  for (const selectionCase of cases) {
    const runs: Episodes[] = [];
    for (const selector of selectors) runs.push(await runEpisodes(selectionCase, selector, plan));
    const policies = runs.map((episodes, index) => ({
      ...summarise(selectors[index]!, episodes, runs[referenceIndex]!),
      ...describeChoices(episodes, selectionCase),
    }));
    results.push({ ...selectionCase.label, policies });
    if (selectionCase.label.experiment !== cases[0]!.label.experiment) continue;
    runs.forEach((episodes, index) => {
      headline[index] = headline[index]!.map((earlier, at) => earlier.concat(episodes[at]!));
    });
  }
  const policies = headline.map((episodes, index) =>
    summarise(selectors[index]!, episodes, headline[referenceIndex]!),
  );
  return { reference, policies, cases: results };
}

async function runEpisodes(
  selectionCase: SelectionCase,
  selector: string,
  plan: ComparisonPlan,
): Promise<Episodes> {
  const bestConfidence = bestMeanConfidence(selectionCase) || 1;
  const episodes: Episodes = [];
  while (episodes.length < plan.episodes) {
    const served = await plan.serve(selectionCase, selector, episodes.length);
    episodes.push(
      served.map(({ deployment, phase, latencyMs, confidence, cold }) => {
        const weight = selectionCase.latencyWeights[phase]!;
        const objective =
          weight * bucketScore(latencyMs) + ((1 - weight) * confidence) / bestConfidence;
        return { deployment, phase, latencyMs, confidence, cold, objective };
      }),
    );
  }
  return episodes;
}

function summarise(policy: string, episodes: Episodes, reference: Episodes): SelectorSummary {
  const all = episodes.flat();
  const latenciesMs = Float64Array.from(all.map(({ latencyMs }) => latencyMs)).sort();
  const confidences = all.map(({ confidence }) => confidence);
  const objectivesOf = (of: Episodes): number[] =>
    of.map((episode) => mean(episode.map(({ objective }) => objective)));
  const objectives = objectivesOf(episodes);
  return {
    policy,
    calls: all.length,
    ...meansOf(episodes),
    medianFctMs: percentile(latenciesMs, 0.5),
    p95FctMs: percentile(latenciesMs, 0.95),
    p99FctMs: percentile(latenciesMs, 0.99),
    coldStartRate: all.filter(({ cold }) => cold).length / all.length,
    medianAccuracy: percentile(confidences, 0.5),
    objective: mean(objectives),
    objectiveGainInterval: plainMeanInterval(
      objectivesOf(reference).map((theirs, at) => objectives[at]! - theirs),
    ),
  };
}

function meansOf(episodes: Episodes): Means {
  const totals = (field: 'latencyMs' | 'confidence'): EpisodeTotal[] =>
    episodes.map((served) => ({ calls: served.length, total: sum(served.map((of) => of[field])) }));
  const [latenciesMs, confidences] = [totals('latencyMs'), totals('confidence')];
  return {
    meanFctMs: pooledMean(latenciesMs),
    meanFctIntervalMs: meanInterval(latenciesMs),
    meanAccuracy: pooledMean(confidences),
    meanAccuracyInterval: shareInterval(confidences),
  };
}

function describeChoices(
  episodes: Episodes,
  { latencyWeights }: SelectionCase,
): Pick<CaseSummary, 'favourite' | 'phases'> {
  const all = episodes.flat();
  const counts = new Map<string, number>();
  for (const { deployment } of all) counts.set(deployment, (counts.get(deployment) ?? 0) + 1);
  const [variant, count] = [...counts].sort((a, b) => b[1] - a[1])[0]!;
  const phases = latencyWeights.flatMap((latencyWeight, index) => {
    const own = episodes.map((served) => served.filter(({ phase }) => phase === index));
    return own.some((served) => served.length > 0) ? [{ latencyWeight, ...meansOf(own) }] : [];
  });
  return { favourite: { variant, share: count / all.length }, phases };
}

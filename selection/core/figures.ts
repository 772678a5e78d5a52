import { z } from 'zod';
import { addDelay, delayModelSchema, emptyDelayModel, predictMs } from './delay-model';
import type { Feedback } from './messages';

const FIGURES_VERSION = 1;
export const MAX_CLIENTS = 32;
/** How many confidences the `mulambda` selector averages, as in the MuLambda thesis. */
const RECENT_CONFIDENCES = 10;
const CONFIDENCE_MEMORY_CALLS = 200;
const SHORT_MEMORY_CALLS = 5;
/** Network delay falls at once and rises slowly, so that a queue is not taken for distance. */
const NETWORK_RISE_SHARE = 0.1;

/** What callers have reported of one variant. A mean says nothing while its count is 0. */
export const figuresSchema = z.object({
  version: z.literal(FIGURES_VERSION),
  /** When the action was last updated. Figures of an older version are discarded. */
  updatedMs: z.number(),
  reports: z.number().min(0),
  failureShare: z.number(),
  /** The network delay of each client, with the client that reported most recently last. */
  networks: z.array(z.object({ client: z.string(), delayMs: z.number() })).max(MAX_CLIENTS),
  /** The last call's delay for each unit of size, which the thesis calls the mean data delay. */
  lastPerUnitMs: z.number(),
  warm: delayModelSchema,
  coldStarts: z.number().min(0),
  /** What a cold call takes beyond a warm one. */
  startMs: z.number(),
  recentConfidences: z.array(z.number()).max(RECENT_CONFIDENCES),
  confidences: z.number().min(0),
  meanConfidence: z.number(),
});

export type Figures = z.infer<typeof figuresSchema>;

/** The request and the variant's state at the time of a selection. */
export interface SelectionContext {
  readonly client: string;
  readonly size: number;
  readonly load: number;
  readonly expectedCold: boolean;
}

export function emptyFigures(updatedMs: number): Figures {
  return {
    version: FIGURES_VERSION,
    updatedMs,
    reports: 0,
    failureShare: 0,
    networks: [],
    lastPerUnitMs: 0,
    warm: emptyDelayModel(),
    coldStarts: 0,
    startMs: 0,
    recentConfidences: [],
    confidences: 0,
    meanConfidence: 0,
  };
}

export function networkMsOf({ networks }: Figures, client: string): number | undefined {
  for (const network of networks) if (network.client === client) return network.delayMs;
  return undefined;
}

export function noteNetwork(figures: Figures, client: string, measuredMs: number): void {
  const knownMs = networkMsOf(figures, client) ?? measuredMs;
  const delayMs = Math.min(measuredMs, knownMs + NETWORK_RISE_SHARE * (measuredMs - knownMs));
  const others = figures.networks.filter((network) => network.client !== client);
  figures.networks = [...others.slice(1 - MAX_CLIENTS), { client, delayMs }];
}

export function learn(figures: Figures, context: SelectionContext, feedback: Feedback): void {
  const failed = feedback.outcome === 'failed';
  const memory = Math.min(++figures.reports, SHORT_MEMORY_CALLS);
  figures.failureShare += (Number(failed) - figures.failureShare) / memory;
  // The time of a crash says nothing of the next call.
  if (failed) return;
  learnDelay(figures, context, feedback);
  const { confidence } = feedback;
  if (confidence === undefined) return;
  figures.recentConfidences = [...figures.recentConfidences, confidence].slice(-RECENT_CONFIDENCES);
  figures.confidences = Math.min(figures.confidences + 1, CONFIDENCE_MEMORY_CALLS);
  figures.meanConfidence += (confidence - figures.meanConfidence) / figures.confidences;
}

/** Lowers the weight of old reports, so that new ones count for more after a long gap. */
export function decay(figures: Figures, keptShare: number): void {
  const decayed = (count: number): number => Math.max(Math.min(count, 1), count * keptShare);
  figures.warm.calls = decayed(figures.warm.calls);
  figures.confidences = decayed(figures.confidences);
  figures.reports = decayed(figures.reports);
}

function learnDelay(
  figures: Figures,
  { client, size, load, expectedCold }: SelectionContext,
  { latencyMs, runMs, cold = expectedCold }: Feedback,
): void {
  if (!cold && runMs !== undefined) noteNetwork(figures, client, Math.max(0, latencyMs - runMs));
  const delayMs = Math.max(0, latencyMs - (networkMsOf(figures, client) ?? 0));
  figures.lastPerUnitMs = delayMs / size;
  if (!cold) return addDelay(figures.warm, size, load, delayMs);
  // A cold call's run time may include loading the model, so it stays out of the warm fit. Whatever
  // it took beyond a predicted warm call counts as the start.
  const startMs = Math.max(0, delayMs - predictMs(figures.warm, size, load));
  const memory = Math.min(++figures.coldStarts, SHORT_MEMORY_CALLS);
  figures.startMs += (startMs - figures.startMs) / memory;
}

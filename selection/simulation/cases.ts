import { mean } from '../../lib/statistics';
import type { ModelParameters, SelectionScenario } from './selection-scenario';

export interface Deployment extends ModelParameters {
  readonly name: string;
  readonly networkMs: number;
}

export interface CaseLabel {
  readonly experiment: string;
  readonly schedule: string;
  readonly useCase: string;
  readonly size: number;
  readonly concurrency: number;
}

/** One combination of an experiment's settings. */
export interface SelectionCase {
  readonly label: CaseLabel;
  readonly deployments: readonly Deployment[];
  readonly latencyWeights: readonly number[];
  readonly requests: number;
  readonly inBursts: boolean;
  readonly coldStartMs: number;
}

export interface ServedRequest {
  readonly deployment: string;
  readonly phase: number;
  readonly latencyMs: number;
  readonly confidence: number;
  readonly cold: boolean;
}

export function* casesOf(scenario: SelectionScenario): Generator<SelectionCase> {
  for (const experiment of scenario.experiments) {
    const { bursts, coldStartMs } = experiment;
    for (const useCase of experiment.useCases ?? Object.keys(scenario.useCases)) {
      for (const schedule of experiment.schedules ?? Object.keys(scenario.schedules)) {
        const deployments = deploymentsOf(scenario, schedule);
        for (const size of experiment.sizes) {
          for (const concurrency of experiment.concurrency) {
            yield {
              label: { experiment: experiment.name, schedule, useCase, size, concurrency },
              deployments,
              latencyWeights: scenario.useCases[useCase]!,
              requests: experiment.requests ?? bursts! * concurrency,
              inBursts: bursts !== undefined,
              coldStartMs,
            };
          }
        }
      }
    }
  }
}

/** The confidence that the model reports for each feature. */
export function confidencesOf({ confidences, gamma }: ModelParameters): number[] {
  return confidences.map((confidence) => confidence / confidences.length ** gamma);
}

export function bestMeanConfidence({ deployments }: SelectionCase): number {
  return Math.max(...deployments.map((deployment) => mean(confidencesOf(deployment))));
}

function deploymentsOf(scenario: SelectionScenario, schedule: string): Deployment[] {
  return scenario.schedules[schedule]!.flatMap((models, node) =>
    [...new Set(models)].map((model) => ({
      ...scenario.models[model]!,
      name: `${model} on node ${node + 1}`,
      networkMs: scenario.nodeDelaysMs[node]!,
    })),
  );
}

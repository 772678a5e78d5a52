import { createHash } from 'node:crypto';
import { MODEL_FORMAT } from '../../core/features/model-format';
import type { TrainedModel } from './algorithm';

const HEADING = '# Model card\n\n';

/** What decides a run's result, apart from its length. */
export interface RunIdentity {
  readonly preset: string;
  readonly scenario: string;
  /** The workload source's description of itself. */
  readonly arrivals: string;
  readonly seed: number;
  /** Where its experience comes from, if not from the simulator. */
  readonly place?: string;
  /** The model that it goes on from, if any. */
  readonly start?: string;
  readonly objective?: string;
  /** What the user has changed of the preset. */
  readonly settings?: object;
}

/** A Markdown page that says how a model was trained. */
export function modelCard(model: TrainedModel, run: RunIdentity): string {
  const sha256 = createHash('sha256').update(model.onnx).digest('hex');
  const facts = [
    `File: format ${MODEL_FORMAT.version}, ${model.parameters} parameters, SHA-256 \`${sha256}\``,
    `Trained in: ${run.place ?? 'the simulator'}${run.scenario && `, scenario \`${run.scenario}\``}`,
    `Arrivals: ${run.arrivals}`,
    `Run: preset \`${run.preset}\`, ${model.episodes} episodes, seed ${run.seed}`,
    ...(run.start ? [`Started from: ${run.start}`] : []),
    ...(run.objective ? [`Objective: \`${run.objective}\``] : []),
    ...(run.settings ? [`Settings: \`${JSON.stringify(run.settings)}\``] : []),
    ...model.facts,
  ];
  return `${HEADING}${facts.map((fact) => `- ${fact}\n`).join('')}`;
}

/** Whether the text has the form that `modelCard` gives, with no notes added by a user. */
export function isModelCard(text: string): boolean {
  const lines = text.slice(HEADING.length).trimEnd().split('\n');
  return text.startsWith(`${HEADING}- File: `) && lines.every((line) => line.startsWith('- '));
}

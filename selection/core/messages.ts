import { z } from 'zod';
import { labelSchema, shareSchema } from './variant';

const MAX_SIZE = 1e12;
const MAX_WEIGHT = 1e6;
const MAX_LATENCY_MS = 3_600_000;

const weightSchema = z.number().min(0).max(MAX_WEIGHT).default(0);
const durationSchema = z.number().min(0).max(MAX_LATENCY_MS);

export const selectionRequestSchema = z.strictObject({
  task: labelSchema.describe('Must equal the annotation whiskrank-task.'),
  input: labelSchema.optional().describe('Must equal the annotation whiskrank-input.'),
  output: labelSchema.optional().describe('Must equal the annotation whiskrank-output.'),
  minAccuracy: shareSchema.optional().describe('The least whiskrank-accuracy that will do.'),
  weights: z
    .strictObject({ latency: weightSchema, accuracy: weightSchema })
    .refine(({ latency, accuracy }) => latency + accuracy > 0, 'give one a weight above 0')
    .default({ latency: 0.5, accuracy: 0.5 })
    .describe('Only their ratio counts.'),
  size: z
    .number()
    .min(1e-6)
    .max(MAX_SIZE)
    .default(1)
    .describe('Of the input, in one unit for all callers of the task.'),
  client: labelSchema
    .regex(/^[\w.:-]+$/, 'expected letters, digits and _ . : -')
    .default('default')
    .describe('Where the caller is. Network delay is learned for each.'),
});

export const feedbackSchema = z.strictObject({
  selectionId: z.string().max(64),
  outcome: z
    .enum(['ok', 'failed', 'gone', 'not-run'])
    .default('ok')
    .describe('gone: OpenWhisk had no such action. not-run: nothing is learned.'),
  latencyMs: durationSchema.describe('Of the invocation, as the caller timed it.'),
  activationId: z
    .string()
    .max(64)
    .optional()
    .describe('So that it stops counting as load at once.'),
  runMs: durationSchema.optional().describe("The activation's duration."),
  cold: z.boolean().optional().describe('Whether the activation has an initTime.'),
  confidence: shareSchema.optional().describe("The model's own, or how right it proved."),
});

export type SelectionRequest = z.output<typeof selectionRequestSchema>;
export type Feedback = Omit<z.output<typeof feedbackSchema>, 'selectionId'>;

export function latencyShareOf({ weights }: SelectionRequest): number {
  return weights.latency / (weights.latency + weights.accuracy);
}

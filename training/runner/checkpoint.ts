import { z } from 'zod';
import { inputDigestsSchema } from '../../core/episodes/input-digests';

export const TRAINING_CHECKPOINT_VERSION = 1;

const numbers = z.array(z.number());
const count = z.int().nonnegative();
const optimiserSchema = z.object({ steps: z.int(), firstMoment: numbers, secondMoment: numbers });

/** All that a run needs to go on. Its randomness follows from the seed and the step's number. */
const trainerStateSchema = z.object({
  /** The steps taken. The name is that of the default preset's steps. */
  rounds: count,
  episodes: count,
  /** The actor's weights and their optimiser. */
  parameters: numbers,
  optimiser: optimiserSchema,
  /** These two are the validation's. Without one, they are empty and null. */
  averaged: numbers,
  best: z.object({ validation: z.number(), episodes: z.int(), parameters: numbers }).nullable(),
  /** The workloads on which the network was found to trail a rule, to be trained on again. */
  finds: z.array(z.int()).optional(),
  /** What only the paper's preset has. */
  paper: z
    .object({
      criticParameters: numbers,
      criticOptimiser: optimiserSchema,
      centring: z.object({ means: numbers.optional(), meanSquare: z.number(), comparisons: count }),
      unseenFeatures: z.array(count),
    })
    .optional(),
});

export type TrainerState = z.infer<typeof trainerStateSchema>;

export const trainingCheckpointSchema = z.object({
  version: z.literal(TRAINING_CHECKPOINT_VERSION),
  /** The preset, seed, scenario and arrivals, which a resumed run must share. */
  run: z.string(),
  inputs: inputDigestsSchema.optional(),
  /** The length of the episode log that goes with this state. */
  logBytes: count,
  state: trainerStateSchema,
});

import { z } from 'zod';
import { inputDigestsSchema } from '../../core/episodes/input-digests';

export const TRAINING_CHECKPOINT_VERSION = 1;

const numbers = z.array(z.number());

/** All that a run needs to go on. Its randomness follows from the seed and the round. */
export const trainerStateSchema = z.object({
  rounds: z.int().nonnegative(),
  episodes: z.int().nonnegative(),
  parameters: numbers,
  averaged: numbers,
  optimiser: z.object({ steps: z.int(), firstMoment: numbers, secondMoment: numbers }),
  best: z.object({ validation: z.number(), episodes: z.int(), parameters: numbers }).nullable(),
});

export type TrainerState = z.infer<typeof trainerStateSchema>;

export const trainingCheckpointSchema = z.object({
  version: z.literal(TRAINING_CHECKPOINT_VERSION),
  /** The preset, seed, scenario and arrivals, which a resumed run must share. */
  run: z.string(),
  inputs: inputDigestsSchema.optional(),
  /** The length of the episode log that goes with this state. */
  logBytes: z.int().nonnegative(),
  state: trainerStateSchema,
});

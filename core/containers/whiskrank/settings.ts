import { z } from 'zod';
import { numberSetting } from '../../policies/rule';

/** The defaults were chosen in `service`, on the training traces. */
export const settingsSchema = z.strictObject({
  /** What a second container's call is worth beside a first's. It could often wait for the first. */
  spareWorth: numberSetting(0.5, 0.001, 100),
  /** What a call that takes a stem cell is worth beside one that finds its own container. 0 for none. */
  stemCellWorth: numberSetting(0.25, 0, 100),
  /** What keeping a container is worth where it could be prepared again. Less means more starts. */
  preparedWorth: numberSetting(0.2, 0.001, 1),
  /** A container that may be prepared is not paused while a call is expected within this long. */
  runningWaitMs: numberSetting(300_000, 0, 3_600_000),
  /** The least chance of a call for which a container is prepared or resumed. */
  leastChance: numberSetting(0.3, 0, 1),
});

export type Settings = z.output<typeof settingsSchema>;

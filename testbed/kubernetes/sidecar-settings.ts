import { z } from 'zod';
import { readEnvironment } from '../../adapters/environment';

/** Besides the collector's own. invoker-patch.yaml sets them. */
const settingsSchema = z.object({
  WHISKRANK_CONTROLLER_URL: z.url({ protocol: /^https?$/ }),
  WHISKRANK_INVOKER_NAME: z.string(),
});

export function readSidecarSettings(
  environment: NodeJS.ProcessEnv,
): z.output<typeof settingsSchema> {
  return readEnvironment(settingsSchema, environment);
}

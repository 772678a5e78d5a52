import { z } from 'zod';
import { readEnvironment } from '../../adapters/process/environment';
import { logLevelSchema } from '../../adapters/process/logger';

/** Besides the collector's own. invoker-patch.yaml sets them. */
const settingsSchema = z.object({
  WHISKRANK_CONTROLLER_URL: z.url({ protocol: /^https?$/ }),
  WHISKRANK_INVOKER_NAME: z.string(),
  WHISKRANK_LOG_LEVEL: logLevelSchema,
});

export function readSidecarSettings(
  environment: NodeJS.ProcessEnv,
): z.output<typeof settingsSchema> {
  return readEnvironment(settingsSchema, environment);
}

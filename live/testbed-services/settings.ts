import { z } from 'zod';
import { readEnvironment } from '../../adapters/process/environment';
import { InputError } from '../../lib/input-error';
import { CPU_MODES } from './cpu-plan';
import { stemCellMemoryMb, stemCellsSchema } from './stem-cells';

/** Names and places that docker-compose.yml and the start scripts rely on. */
export const CREDENTIALS_FOLDER = '/credentials';
export const PLAN_FOLDER = '/plan';
export const CPU_SUMMARY_FILE = `${PLAN_FOLDER}/summary.txt`;
export const CGROUP_ROOT = '/host/cgroup';
export const HEALTHY_FILE = '/tmp/healthy';
export const CONTROLLER_URL = 'http://controller:8080';
export const COUCHDB_URL = 'http://couchdb:5984';
export const COUCHDB_USER = 'whisk';
export const DATABASES = {
  subjects: 'whisk_subjects',
  entities: 'whisk_entities',
  fpcEntities: 'whisk_fpc_entities',
  activations: 'whisk_activations',
} as const;

/** An action container's name has this, and then its invoker's id. run-invoker.sh decides it. */
export function actionNamePrefix(project: string): string {
  return `wskTestbed_${project}_Invoker`;
}

const MAX_INVOKERS = 64;
/** OpenWhisk's health test takes this much, so a smaller invoker would never be up. */
const MIN_MEMORY_MB = 128;
const portSchema = z.coerce.number().int().min(1).max(65_535);

const settingsSchema = z.object({
  WHISKRANK_PROJECT: z.string().regex(/^[a-z0-9][a-z0-9_-]*$/),
  WHISKRANK_INVOKERS: z.coerce.number().int().min(1).max(MAX_INVOKERS),
  WHISKRANK_INVOKER_MEMORY_MB: z
    .string()
    .regex(/^ *\d+ *(; *\d+ *)*$/, 'expected whole MB, as in 1024 or 512;2048')
    .transform((text) => text.split(';').map(Number))
    .refine(
      (sizes) => Math.min(...sizes) >= MIN_MEMORY_MB,
      `each must be ${MIN_MEMORY_MB} or more`,
    ),
  WHISKRANK_CPU: z.enum(['auto', ...CPU_MODES]),
  WHISKRANK_STEM_CELLS: stemCellsSchema,
  WHISKRANK_RUNTIME_IMAGE: z.string(),
  WHISKRANK_API_PORT: portSchema,
  WHISKRANK_COUCHDB_PORT: portSchema,
});

export type TestbedSettings = z.output<typeof settingsSchema>;

/** Its `WHISKRANK_INVOKER_MEMORY_MB` has a size for each invoker, by id. */
export function readTestbedSettings(environment: NodeJS.ProcessEnv): TestbedSettings {
  const settings = readEnvironment(settingsSchema, environment);
  const { WHISKRANK_INVOKERS: invokers, WHISKRANK_INVOKER_MEMORY_MB: sizes } = settings;
  const stemCellMb = stemCellMemoryMb(settings.WHISKRANK_STEM_CELLS);
  if (Math.min(...sizes) - stemCellMb < MIN_MEMORY_MB) {
    throw new InputError(
      `WHISKRANK_STEM_CELLS take ${stemCellMb} MB, so WHISKRANK_INVOKER_MEMORY_MB must be ${stemCellMb + MIN_MEMORY_MB} or more`,
    );
  }
  if (sizes.length === invokers) return settings;
  if (sizes.length > 1) {
    throw new InputError(
      `WHISKRANK_INVOKER_MEMORY_MB lists ${sizes.length} sizes, but WHISKRANK_INVOKERS is ${invokers}`,
    );
  }
  return { ...settings, WHISKRANK_INVOKER_MEMORY_MB: Array<number>(invokers).fill(sizes[0]!) };
}

import { z } from 'zod';
import { readEnvironment } from '../../adapters/environment';
import { CPU_MODES } from './cpu-plan';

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
  activations: 'whisk_activations',
} as const;

const MAX_INVOKERS = 64;
const portSchema = z.coerce.number().int().min(1).max(65_535);

const settingsSchema = z.object({
  WHISKRANK_PROJECT: z.string().regex(/^[a-z0-9][a-z0-9_-]*$/),
  WHISKRANK_INVOKERS: z.coerce.number().int().min(1).max(MAX_INVOKERS),
  WHISKRANK_CPU: z.enum(['auto', ...CPU_MODES]),
  WHISKRANK_RUNTIME_IMAGE: z.string(),
  WHISKRANK_API_PORT: portSchema,
  WHISKRANK_COUCHDB_PORT: portSchema,
});

export type TestbedSettings = z.output<typeof settingsSchema>;

export function readTestbedSettings(environment: NodeJS.ProcessEnv): TestbedSettings {
  return readEnvironment(settingsSchema, environment);
}

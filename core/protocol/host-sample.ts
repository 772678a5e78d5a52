import { z } from 'zod';
import { MAX_DURATION_MS } from '../../lib/units';
import { invokerIdSchema, PROTOCOL_VERSION } from './controller-messages';
import { machineFactsSchema } from './machine-facts';

/** FaaSRank's Table I (a), under the paper's names and in its order. Units: docs/formats.md. */
export const HOST_METRIC_NAMES = [
  'cpu_user',
  'cpu_nice',
  'cpu_kernel',
  'cpu_idle',
  'cpu_iowait',
  'cpu_irq',
  'cpu_softirq',
  'cpu_steal',
  'cpu_ctx_switches',
  'cpu_load_avg',
  'memory_free',
  'memory_buffers',
  'memory_cached',
  'disk_read',
  'disk_read_merged',
  'disk_read_time',
  'disk_write',
  'disk_write_merged',
  'disk_write_time',
  'net_byte_recv',
  'net_byte_sent',
] as const;

export type HostMetricName = (typeof HOST_METRIC_NAMES)[number];
export type HostMetrics = Record<HostMetricName, number>;

/** The smallest quota that Linux allows. */
export const MIN_CORES = 0.001;

const metricsShape = Object.fromEntries(
  HOST_METRIC_NAMES.map((name) => [name, z.number().nonnegative()]),
) as Record<HostMetricName, z.ZodNumber>;

const share = z.number().min(0).max(1).nullable();
const rate = z.number().nonnegative().nullable();

/** More signs of a neighbour, beside `cpuPressure`. Each is null where it cannot be read. */
const interferenceSchema = z.object({
  memoryPressure: share,
  ioPressure: share,
  instructionsPerCycle: rate,
  cacheMissesPerSecond: rate,
});

const sampleSchema = z.object({
  v: z.literal(PROTOCOL_VERSION),
  type: z.literal('sample'),
  invoker: invokerIdSchema,
  /** The time that the deltas cover. */
  intervalMs: z.number().min(0.001).max(MAX_DURATION_MS),
  /** The CPU that the invoker's containers may use; a fraction under a quota. */
  cores: z.number().min(MIN_CORES).max(100_000),
  memoryTotalBytes: z.number().positive(),
  metrics: z.object(metricsShape),
  /** The share of the interval in which some task waited for CPU; null where it is not known. */
  cpuPressure: share,
  interference: interferenceSchema.optional(),
  /** Metrics whose source could not be read. They are reported as 0. */
  missing: z.array(z.enum(HOST_METRIC_NAMES)),
  machine: machineFactsSchema.optional(),
  /** The collector's WhiskRank. */
  version: z.string().max(64).optional(),
});

/** Compiled, because an agent may parse 1,000 samples a second. */
export const hostSampleSchema = z.compile(sampleSchema);

export type HostSample = z.infer<typeof hostSampleSchema>;

import { z } from 'zod';

export const SCENARIO_VERSION = 1;
const MAX_INVOKERS = 10_000;
const MAX_FUNCTIONS = 10_000;
const MAX_CALLS = 1_000_000;
const MAX_DURATION_MS = 3_600_000;

const durationMs = z.number().min(0).max(MAX_DURATION_MS);

function range(bound: z.ZodNumber): z.ZodType<{ min: number; max: number }> {
  return z
    .strictObject({ min: bound, max: bound })
    .refine(({ min, max }) => min <= max, 'min must not exceed max');
}

const invokerGroupSchema = z.strictObject({
  count: z.int().min(1).max(MAX_INVOKERS),
  cores: z.number().min(0.01).max(1024),
  /** OpenWhisk's `user-memory`: what the invoker's containers may reserve. */
  memoryMb: z.int().min(128),
  /** The machine's RAM, which only the host samples show. */
  hostMemoryMb: z.int().min(128).default(16_384),
});

const functionSchema = z.strictObject({
  name: z.string().regex(/^\w[\w.-]{0,99}$/, 'use up to 100 letters, digits, "_", "." or "-"'),
  memoryMb: z.int().min(128),
  runMs: durationMs.positive(),
  createMs: durationMs,
  initMs: durationMs.min(1),
  threads: z.number().min(0).max(1024),
  variation: z.number().min(0).max(10).default(0.15),
});

const trafficSchema = z.strictObject({
  /** Each function follows this many minutes of one series of the trace... */
  windowMinutes: z.int().min(1).max(1440),
  /** ...and each of those minutes lasts this long. */
  msPerMinute: z.number().min(1).max(60_000),
  /** A drawn workload is kept only if its calls, and its CPU time when warm, are in range. */
  calls: range(z.int().min(1).max(MAX_CALLS)),
  cpuSeconds: range(z.number().nonnegative()).optional(),
});

/** OpenWhisk's own delays and settings. docs/simulator.md gives the source of each default. */
const platformSchema = z.strictObject({
  dispatchMs: durationMs.default(15),
  ackMs: durationMs.default(13),
  resumeMs: durationMs.default(48),
  removeMs: durationMs.default(300),
  pauseGraceMs: durationMs.default(10_000),
  idleTimeoutMs: durationMs.default(600_000),
  parallelRuns: z.int().min(1).default(10),
  sampleIntervalMs: durationMs.min(10).default(1000),
  sampleDelayMs: durationMs.default(50),
  /** Whether the agent receives Kafka's `events` topic. */
  timingRecords: z.boolean().default(true),
});

export const scenarioSchema = z
  .strictObject({
    version: z.literal(SCENARIO_VERSION, `this release reads version ${SCENARIO_VERSION}`),
    name: z.string().min(1).max(100),
    description: z.string().default(''),
    invokers: z.array(invokerGroupSchema).min(1),
    functions: z.array(functionSchema).min(1).max(MAX_FUNCTIONS),
    traffic: trafficSchema,
    platform: platformSchema.prefault({}),
  })
  .superRefine(({ invokers, functions }, context) => {
    if (invokers.reduce((total, group) => total + group.count, 0) > MAX_INVOKERS) {
      const message = `at most ${MAX_INVOKERS} invokers in all`;
      context.addIssue({ code: 'custom', path: ['invokers'], message });
    }
    const smallestMb = Math.min(...invokers.map((group) => group.memoryMb));
    const names = new Set<string>();
    functions.forEach(({ name, memoryMb }, index) => {
      const refuse = (message: string): void =>
        context.addIssue({ code: 'custom', path: ['functions', index], message });
      if (names.has(name)) refuse(`the name "${name}" is used twice`);
      if (memoryMb > smallestMb) refuse(`${memoryMb} MB do not fit an invoker of ${smallestMb} MB`);
      names.add(name);
    });
  });

export type Scenario = z.output<typeof scenarioSchema>;
export type InvokerGroup = Scenario['invokers'][number];
export type Platform = Scenario['platform'];

import { z } from 'zod';
import { labelSchema, machineFactsSchema } from '../core/protocol/machine-facts';
import { isPermitted } from '../core/protocol/wishes';
import { hardwareProfileSchema } from '../core/view/starting-profiles';
import { azureFunctions } from './azure-functions';
import { durationMs, longDurationMs } from './durations';
import { platformSchema } from './platform';
import { runsOf, simulatedWorkflowSchema, workflowProblem } from './workflow-scenario';
import type { FunctionSpec } from './workload';

export const SCENARIO_VERSION = 1;
export const IMPORTED_NAME = 'imported';
export const IMPORTED_SCENARIO_FILE = 'scenario.yaml';
export const MAX_INVOKERS = 10_000;
export const MAX_FUNCTIONS = 10_000;
const MAX_CALLS = 1_000_000;
export const DEFAULT_VARIATION = 0.15;
export const MAX_VARIATION = 10;
export const MAX_CONCURRENCY = 10_000;

const labels = z.array(labelSchema).max(16);
const qos = z.enum(['high', 'medium', 'low']);

function range(bound: z.ZodNumber): z.ZodType<{ min: number; max: number }> {
  return z
    .strictObject({ min: bound, max: bound })
    .refine(({ min, max }) => min <= max, 'min must not exceed max');
}

/** Something that is on and off in turns, each for an exponentially distributed time. */
const onAndOff = { meanOnMs: durationMs.min(100), meanOffMs: durationMs.min(100) };

export const invokerGroupSchema = z.strictObject({
  count: z.int().min(1).max(MAX_INVOKERS),
  cores: z.number().min(0.01).max(1024),
  /** OpenWhisk's `user-memory`: what the invoker's containers may reserve. */
  memoryMb: z.int().min(128),
  /** The machine's RAM, which only the host samples show. */
  hostMemoryMb: z.int().min(128).default(16_384),
  /** How many times faster its cores are than those that the functions' times are for. */
  speed: z.number().min(0.01).max(100).default(1),
  /**
   * If set, the group's invokers share one machine with this many free cores, and `cores` is the
   * quota of each.
   */
  sharedHostCores: z.number().min(0.01).max(1024).optional(),
  collector: z.boolean().default(true),
  /** OpenWhisk's invoker tags, which an action can require. */
  tags: labels.optional(),
  /** What their collectors declare. */
  machine: z.strictObject(machineFactsSchema.shape).optional(),
  joinsAtMs: durationMs.default(0),
  outsideLoad: z.strictObject({ cores: z.number().positive().max(1024), ...onAndOff }).optional(),
  /** Outside load, as shares of its cores, of which one is drawn anew after an exponential time. */
  loadLevels: z
    .strictObject({
      shares: z.array(z.number().min(0).max(16)).min(1).max(100),
      meanMs: durationMs.min(100),
    })
    .optional(),
  outages: z.strictObject({ status: z.enum(['down', 'unhealthy']), ...onAndOff }).optional(),
  /** Each invoker is killed after an exponential time, and loses its containers and its calls. */
  restarts: z
    .strictObject({ meanEveryMs: longDurationMs.min(1000), downMs: durationMs.min(1) })
    .optional(),
});

const functionSchema = z.strictObject({
  name: z.string().regex(/^\w[\w.-]{0,99}$/, 'use up to 100 letters, digits, "_", "." or "-"'),
  /**
   * The real names of the action and of the namespace that calls it. With them, the function has
   * the same home invoker as on the real cluster.
   */
  action: z.string().min(1).max(1000).optional(),
  caller: z.string().min(1).max(1000).optional(),
  memoryMb: z.int().min(128),
  concurrency: z.int().min(1).max(MAX_CONCURRENCY).optional(),
  blackbox: z.boolean().optional(),
  callers: z.int().min(1).max(1000).optional(),
  timeoutMs: durationMs.min(1).optional(),
  crashShare: z.number().min(0).max(1).optional(),
  meanUpdateEveryMs: longDurationMs.min(1000).optional(),
  runMs: durationMs.positive(),
  createMs: durationMs,
  initMs: durationMs.min(1),
  threads: z.number().min(0).max(1024),
  variation: z.number().min(0).max(MAX_VARIATION).default(DEFAULT_VARIATION),
  startVariation: z.number().min(0).max(MAX_VARIATION).optional(),
  hardware: z
    .record(
      labelSchema,
      z.strictObject({
        ...hardwareProfileSchema.shape,
        runMs: durationMs.positive(),
        startMs: durationMs.min(1),
      }),
    )
    .optional(),
  deadlineMs: durationMs.min(1).optional(),
  qos: z
    .union([qos, z.array(qos).min(1).max(100)], 'expected high, medium or low, or a list of them')
    .optional(),
  requires: labels.optional(),
  prefers: labels.optional(),
  dataZone: labelSchema.optional(),
});

const trafficSchema = z.strictObject({
  /**
   * The path, relative to the scenario's file, of a trace that has the calls of each function under
   * its name.
   */
  trace: z.string().min(1).optional(),
  /** The share of an imported trace's calls that waited while every invoker was full. */
  overloadShare: z.number().min(0).max(1).optional(),
  /** False if an imported trace's waits may be too long because an invoker's clock was ahead. */
  clocksKnown: z.boolean().optional(),
  /** False for a cluster that is meant to differ from the one that an imported trace came from. */
  checkReplay: z.boolean().optional(),
  /** Without a trace, `calls.max` calls come at random times, each of any function. */
  steady: z.boolean().optional(),
  /** Each function follows this many minutes of one series of the trace... */
  windowMinutes: z.int().min(1).max(1440),
  /** ...and each of those minutes lasts this long. */
  msPerMinute: z.number().min(1).max(60_000),
  /** A drawn workload is kept only if its calls, and its CPU time when warm, are in range. */
  calls: range(z.int().min(1).max(MAX_CALLS)),
  cpuSeconds: range(z.number().nonnegative()).optional(),
});

/** What a paper reports of one policy against another, to be shown beside our figures. */
const publishedSchema = z.strictObject({
  source: z.string(),
  policy: z.string(),
  against: z.string(),
  /** As shares: -0.35 is 35 % less. */
  energyChange: z.number(),
  missesChange: z.number(),
  nodesUsedShare: z.number(),
  differences: z.array(z.string()).default([]),
});

/** What `evaluate` does unless it is told otherwise. */
const evaluationSchema = z.strictObject({
  policies: z.array(z.string()).min(1).optional(),
  episodes: z.int().min(1).max(100_000).optional(),
  published: publishedSchema.optional(),
});

/** The fields that a scenario with a `service` block has too. */
export const commonShape = {
  version: z.literal(SCENARIO_VERSION, `this release reads version ${SCENARIO_VERSION}`),
  name: z.string().min(1).max(100),
  description: z.string().default(''),
  /** Traffic for this long comes before each episode's own, and is not counted. */
  warmUpMs: longDurationMs.default(0),
  platform: platformSchema.prefault({}),
  evaluation: evaluationSchema.optional(),
};

/** At most. It is 0 for recorded calls, whose number the trace itself limits. */
function drawnCallsPerMs({
  tenants,
  traffic,
  workflow,
}: {
  tenants: number;
  traffic?: z.output<typeof trafficSchema>;
  workflow?: { periodMs: number };
}): number {
  if (workflow) return 1 / workflow.periodMs;
  if (!traffic || traffic.trace !== undefined) return 0;
  return (tenants * traffic.calls.max) / (traffic.windowMinutes * traffic.msPerMinute);
}

export const scenarioSchema = z
  .strictObject({
    ...commonShape,
    invokers: z.array(invokerGroupSchema).min(1),
    /** Each tenant has its own copy of the functions, and its own traffic within the ranges. */
    tenants: z.int().min(1).max(MAX_FUNCTIONS).default(1),
    functions: z.array(functionSchema).max(MAX_FUNCTIONS).default([]),
    azureFunctions: functionSchema
      .pick({ createMs: true, initMs: true, threads: true, variation: true })
      .extend({ count: z.int().min(1).max(MAX_FUNCTIONS) })
      .optional(),
    traffic: trafficSchema.optional(),
    workflow: simulatedWorkflowSchema.optional(),
  })
  .superRefine((scenario, context) => {
    const { invokers, tenants, functions, azureFunctions, traffic, workflow, warmUpMs } = scenario;
    const refuseField = (field: string, message: string): void =>
      context.addIssue({ code: 'custom', path: [field], message });
    const functionCount = tenants * (functions.length + (azureFunctions?.count ?? 0));
    const steadyGroups = invokers.filter((group) => !group.outages && group.joinsAtMs === 0);
    if (functionCount === 0) refuseField('functions', 'list at least one');
    if (functionCount > MAX_FUNCTIONS)
      refuseField('tenants', `at most ${MAX_FUNCTIONS} functions in all`);
    if (!traffic === !workflow) refuseField('traffic', 'give either this or a workflow');
    const topSpeed = Math.max(...invokers.map(({ speed }) => speed));
    const problem = workflow && workflowProblem(workflow, functions, topSpeed);
    if (problem) refuseField('workflow', problem);
    if (invokers.some((group) => group.outsideLoad && group.loadLevels)) {
      refuseField('invokers', 'give a group either outsideLoad or loadLevels');
    }
    if (tenants * (traffic?.calls.max ?? 0) > MAX_CALLS)
      refuseField('tenants', `at most ${MAX_CALLS} calls in all`);
    if (warmUpMs * drawnCallsPerMs(scenario) > MAX_CALLS)
      refuseField('warmUpMs', `a warm-up may have at most ${MAX_CALLS} calls`);
    if (steadyGroups.length === 0) {
      refuseField('invokers', 'one group must be up throughout, with no outages or joinsAtMs');
    }
    if (invokers.reduce((total, group) => total + group.count, 0) > MAX_INVOKERS) {
      refuseField('invokers', `at most ${MAX_INVOKERS} invokers in all`);
    }
    if (azureFunctions && !steadyGroups.some((group) => group.memoryMb >= 512))
      refuseField('azureFunctions', 'they need an invoker of 512 MB that is up throughout');
    const names = new Set<string>();
    functions.forEach(({ name, memoryMb, requires }, index) => {
      const refuse = (message: string): void =>
        context.addIssue({ code: 'custom', path: ['functions', index], message });
      if (names.has(name)) refuse(`the name "${name}" is used twice`);
      // Without an invoker that has no outages, a function's figures would be those of refusals.
      const permitted = steadyGroups.filter(({ tags }) => !requires || isPermitted(requires, tags));
      const largestMb = Math.max(...permitted.map((group) => group.memoryMb));
      if (requires && permitted.length === 0) {
        refuse(`no group that is up throughout has the tags ${requires.join(', ')}`);
      } else if (permitted.length > 0 && memoryMb > largestMb) {
        refuse(
          `${memoryMb} MB do not fit any invoker that it may use and that is up throughout; ` +
            `the largest has ${largestMb} MB`,
        );
      }
      names.add(name);
    });
  })
  .transform(({ azureFunctions: azure, ...scenario }) => {
    const { count = 0, ...traits } = azure ?? {};
    const drawn = azure ? azureFunctions(count * scenario.tenants, traits as typeof azure) : [];
    const functions = Array.from({ length: scenario.tenants }, (_, tenant): FunctionSpec[] => [
      ...scenario.functions.map((spec) =>
        tenant === 0 ? spec : { ...spec, name: `${spec.name}.${tenant + 1}`, caller: undefined },
      ),
      ...drawn.slice(tenant * count, (tenant + 1) * count),
    ]).flat();
    const runs = scenario.workflow ? runsOf(scenario.workflow) : 0;
    const traffic = scenario.traffic ?? {
      windowMinutes: 1,
      msPerMinute: 1,
      calls: { min: runs, max: runs },
    };
    return { ...scenario, functions, traffic };
  });

/** Its `functions` are those of all tenants, one tenant after another. */
export type Scenario = z.output<typeof scenarioSchema>;
export type InvokerSpec = Scenario['invokers'][number];
export type Published = z.output<typeof publishedSchema>;
export type Platform = Scenario['platform'];

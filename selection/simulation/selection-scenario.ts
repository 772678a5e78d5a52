import { z } from 'zod';
import { shareSchema } from '../core/variant';

const SELECTION_SCENARIO_VERSION = 1;
const MAX_NODES = 100;
const MAX_MODELS_PER_NODE = 100;

const nameSchema = z.string().min(1).max(64);
const millisecondsSchema = z.number().min(0).max(600_000);
const listOf = <Item extends z.ZodType>(item: Item): z.ZodArray<Item> =>
  z.array(item).min(1).max(100);

const modelSchema = z.strictObject({
  baseMs: millisecondsSchema,
  perUnitMs: millisecondsSchema,
  /** For each other call that it is running when this one arrives. */
  perCallMs: millisecondsSchema,
  jitterMs: millisecondsSchema,
  /** A confidence is divided by the number of features to this power. */
  gamma: shareSchema,
  /**
   * The model's highest confidence for each feature. A request has one feature, drawn at random.
   */
  confidences: listOf(shareSchema),
});

const experimentSchema = z
  .strictObject({
    name: nameSchema,
    schedules: listOf(nameSchema).optional(),
    useCases: listOf(nameSchema).optional(),
    sizes: listOf(z.number().min(1e-6).max(1e12)),
    concurrency: listOf(z.int().min(1).max(10_000)),
    /** Each caller sends its next request when its last has been answered. */
    requests: z.int().min(1).max(1_000_000).optional(),
    /** All callers send at once, and again when all have been answered. */
    bursts: z.int().min(1).max(10_000).optional(),
    /** Above 0, each call needs a container of its own, as on OpenWhisk. */
    coldStartMs: millisecondsSchema.default(0),
  })
  .refine(
    ({ requests, bursts }) => (requests === undefined) !== (bursts === undefined),
    'give either requests or bursts',
  );

export const selectionScenarioSchema = z
  .strictObject({
    version: z.literal(SELECTION_SCENARIO_VERSION),
    name: nameSchema,
    models: z.record(nameSchema, modelSchema),
    /** Round trips from the client. */
    nodeDelaysMs: z.array(millisecondsSchema).min(1).max(MAX_NODES),
    schedules: z.record(nameSchema, z.array(z.array(nameSchema).max(MAX_MODELS_PER_NODE))),
    useCases: z.record(nameSchema, listOf(shareSchema)),
    experiments: listOf(experimentSchema),
  })
  .superRefine(({ models, nodeDelaysMs, schedules, useCases, experiments }, context) => {
    const refuse = (path: PropertyKey[], message: string): void =>
      context.addIssue({ code: 'custom', path, message });
    const check = (path: PropertyKey[], names: string[] = [], known: object): void => {
      const unknown = names.find((name) => !Object.hasOwn(known, name));
      if (unknown !== undefined) refuse(path, `"${unknown}" is not defined`);
    };
    for (const [field, entries] of Object.entries({ schedules, useCases })) {
      if (Object.keys(entries).length === 0) refuse([field], 'define at least one');
    }
    for (const [name, nodes] of Object.entries(schedules)) {
      check(['schedules', name], nodes.flat(), models);
      if (nodes.flat().length === 0) refuse(['schedules', name], 'it has no model');
      if (nodes.length > nodeDelaysMs.length) refuse(['schedules', name], 'more nodes than delays');
    }
    experiments.forEach((experiment, index) => {
      check(['experiments', index, 'schedules'], experiment.schedules, schedules);
      check(['experiments', index, 'useCases'], experiment.useCases, useCases);
      if (experiments.findIndex(({ name }) => name === experiment.name) < index) {
        refuse(['experiments', index, 'name'], 'another experiment has it');
      }
    });
  });

export type SelectionScenario = z.output<typeof selectionScenarioSchema>;
export type ModelParameters = z.output<typeof modelSchema>;

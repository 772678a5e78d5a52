import { z } from 'zod';

/** What OpenWhisk stored about one call. Its result and logs are left behind. */
export interface Activation {
  readonly activationId: string;
  /** 0 is success; 1, 2 and 3 are application, developer and system errors. */
  readonly statusCode: number;
  /** The namespace that made the call, which need not own the action. */
  readonly caller: string | undefined;
  /** The action's version, which each update raises. */
  readonly version: string | undefined;
  /** As in `namespace/package/action`. Absent, like the next three, for a trigger. */
  readonly action: string | undefined;
  readonly kind: string | undefined;
  readonly memoryMb: number | undefined;
  readonly concurrency: number | undefined;
  /** When `/init` began, or the run if the call was warm. */
  readonly startMs: number | undefined;
  /** Absent when the invoker could not fetch the action. */
  readonly waitMs: number | undefined;
  /** Includes `initMs`. */
  readonly durationMs: number | undefined;
  /** Absent after a warm start. */
  readonly initMs: number | undefined;
}

/** The REST API has these in place of the status codes 0 to 3. */
const STATUSES = ['success', 'application error', 'action developer error', 'whisk internal error'];

const optional = <Schema extends z.ZodType>(
  schema: Schema,
): z.ZodType<z.output<Schema> | undefined> =>
  schema.nullish().transform((value) => value ?? undefined);

const annotationsSchema = z.object({
  path: optional(z.string().max(1000)),
  kind: optional(z.string()),
  waitTime: optional(z.number()),
  initTime: optional(z.number()),
  limits: optional(
    z.object({ memory: optional(z.number().positive()), concurrency: optional(z.int().min(1)) }),
  ),
});

/** Accepts a record in the form of CouchDB, of Elasticsearch or of the REST API. */
export const activationRecordSchema = z
  .object({
    activationId: z.string(),
    namespace: optional(z.string().min(1).max(1000)),
    version: optional(z.string()),
    start: optional(z.number()),
    end: optional(z.number()),
    duration: optional(z.number().nonnegative()),
    statusCode: optional(z.int().nonnegative()),
    response: optional(
      z.object({ statusCode: optional(z.int().nonnegative()), status: optional(z.string()) }),
    ),
    annotations: z.preprocess(byKey, annotationsSchema),
  })
  .transform(({ annotations, response, start, end, ...record }): Activation => {
    const statusOfText = Math.max(0, STATUSES.indexOf(response?.status ?? 'success'));
    return {
      activationId: record.activationId,
      statusCode: response?.statusCode ?? record.statusCode ?? statusOfText,
      caller: record.namespace,
      version: record.version,
      action: annotations.path,
      kind: annotations.kind,
      memoryMb: annotations.limits?.memory,
      concurrency: annotations.limits?.concurrency,
      startMs: start,
      waitMs: annotations.waitTime,
      durationMs: record.duration ?? (start && end && end >= start ? end - start : undefined),
      initMs: annotations.initTime,
    };
  });

/** Elasticsearch holds annotations as an object, and the others as a list of keys and values. */
function byKey(annotations: unknown): unknown {
  if (!Array.isArray(annotations)) return annotations ?? {};
  const pairs = annotations as ({ key?: string; value?: unknown } | null)[];
  return Object.fromEntries(pairs.map((pair) => [pair?.key, pair?.value]));
}

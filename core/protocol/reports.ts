import { z } from 'zod';
import { PROTOCOL_VERSION } from './controller-messages';
import { drainReportSchema } from './drains';
import { KEEPER_PAUSES } from './keeper-pauses';

/** What plugins and agents say of themselves in Redis; see docs/formats.md. */
export const REPORT_INTERVAL_MS = 1000;
/** The writer of an older report has stopped, or has lost Redis. */
export const REPORT_LIFETIME_MS = 5000;
/** A plugin reads the operator's keys twice in this time. An earlier report may predate a change. */
export const READ_WITHIN_MS = 500;
/** How long a command waits for the controllers' reports to show its change. */
export const CONFIRM_WITHIN_MS = 5000;

/** On Redis's clock. Every version of the protocol keeps this field. */
export const reportTimeSchema = z.object({ atMs: z.number() });

const report = reportTimeSchema.extend({
  v: z.literal(PROTOCOL_VERSION),
  /** WhiskRank's. */
  version: z.string(),
});

export const controllerReportSchema = report.extend({
  /** Each names the actor library and the Scala version, as in `akka-2.12`. */
  builtFor: z.string(),
  runningOn: z.string(),
  entitlementProvider: z.string(),
  /** The defaults for a namespace. */
  invocationsPerMinute: z.number().nullable(),
  concurrentInvocations: z.number().nullable(),
  /** The roll-out mode in force. */
  mode: z.string(),
  /** The callers' namespaces in force, from the key or the plugin's own setting. Null is all. */
  namespaces: z.array(z.string()).nullable().optional(),
  /** The controller that keeps this one off the prefix, and whether the two are of one cluster. */
  rival: z
    .object({ controller: z.string(), cluster: z.enum(['other', 'same', 'unknown']) })
    .optional(),
  /** It knows of no call from before it started. */
  uptimeMs: z.number().optional(),
  /** Absent if the plugin cannot follow drains. */
  drains: z.array(drainReportSchema).optional(),
});

/** How many of the latest guesses of warm or cold a report covers. */
export const RECENT_GUESSES = 200;

/** A sound view is wrong about once in a hundred calls, so a tenth has a cause. */
export function hasManyWrongGuesses(wrongGuesses: number): boolean {
  return wrongGuesses >= RECENT_GUESSES / 10;
}

/** How many, and the first few ids. */
const someInvokersSchema = z.object({ count: z.int(), ids: z.array(z.int()) });

/** How many, and the first few names. */
const someNamespacesSchema = z.object({ count: z.int(), names: z.array(z.string()) });

const viewReportSchema = z.object({
  wrongGuesses: z.int(),
  invokersWithoutReuse: someInvokersSchema,
});

const containersReportSchema = z.object({
  keeper: z.string(),
  pause: z.enum(KEEPER_PAUSES).nullable(),
  /** Of the usable invokers: how many report their pools, and which do not. */
  reportingInvokers: z.int(),
  unreportingInvokers: someInvokersSchema,
  /** Those that report, and follow another keeper than is in force, or none. */
  strayInvokers: someInvokersSchema,
  pluginVersions: z.array(z.string()),
});

export const agentReportSchema = report.extend({
  role: z.enum(['active', 'standby']),
  ready: z.boolean(),
  /** Its `WHISKRANK_POLICY`, which a swap may have replaced with `policy`. */
  configured: z.string(),
  /** The `revision` of the swap orders that it writes. An earlier agent has none. */
  orderRevision: z.int().optional(),
  configuredModel: z.string().nullable().default(null),
  policy: z.string(),
  model: z.string().nullable(),
  /** Whether the policy is banned, for everybody or for some namespaces. */
  guardTripped: z.boolean(),
  /** Those namespaces. There are none if the ban is for everybody. */
  bannedNamespaces: someNamespacesSchema.optional(),
  memoryBytes: z.number(),
  /** The last swap that it saw, and why it refused that one, if it did. */
  swap: z.object({ id: z.string(), refusal: z.string().nullable() }).nullable(),
  kafka: z.enum(['connected', 'unreachable', 'off']),
  /** The latest calls in a row that ended without a timing record. */
  callsWithoutTiming: z.int(),
  usableInvokers: z.int(),
  /** Usable invokers with no fresh sample. */
  unsampledInvokers: someInvokersSchema,
  /** How well the view knows the real containers. */
  view: viewReportSchema.optional(),
  containers: containersReportSchema.optional(),
  /** For each invoker that is leaving, how many of its actions are still to be warmed elsewhere. */
  moves: z.array(z.object({ id: z.int(), actionsLeft: z.int() })).optional(),
  /** The versions that collectors have lately reported. */
  collectorVersions: z.array(z.string()),
});

export type ControllerReport = z.infer<typeof controllerReportSchema>;
export type AgentReport = z.infer<typeof agentReportSchema>;
export type ContainersReport = z.infer<typeof containersReportSchema>;
export type SomeInvokers = z.infer<typeof someInvokersSchema>;
export type SomeNamespaces = z.infer<typeof someNamespacesSchema>;
export type ViewReport = z.infer<typeof viewReportSchema>;

const MAX_IDS_REPORTED = 10;

export function someOf(ids: readonly number[]): SomeInvokers {
  return { count: ids.length, ids: ids.slice(0, MAX_IDS_REPORTED) };
}

export function someNamespacesOf(names: readonly string[]): SomeNamespaces {
  return { count: names.length, names: names.slice(0, MAX_IDS_REPORTED) };
}

/** As in "shop, blog and 3 more". */
export function namespacesText({ count, names }: SomeNamespaces): string {
  return names.join(', ') + (count > names.length ? ` and ${count - names.length} more` : '');
}

import type { Redis } from '../../adapters/redis/redis';
import { WorkflowStore } from '../../adapters/redis/workflow-store';
import { InputError, messageOf, parseInput } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import { fullActionNameSchema } from '../../core/openwhisk/action-name';
import type { RedisKeys } from '../../core/protocol/redis-keys';
import { checkpointSchema } from '../../core/view/checkpoint';
import {
  actionsOf,
  impossibilityOf,
  leastMsOf,
  MAX_WORKFLOWS,
  workflowSchema,
  type Workflow,
} from '../../core/workflows/workflow';
import { readYamlFile } from '../../workloads/yaml-file';
import { KeyNamespace } from '../../adapters/openwhisk/key-namespace';
import { printNotices } from '../../adapters/process/notices';
import { withRedis } from '../../adapters/redis/with-redis';

const WORKFLOW_FILE = { noun: 'workflow', fields: 'version, name, targetMs and stages', maxMb: 1 };

export async function applyWorkflow(path: string, isForced: boolean): Promise<Workflow> {
  const key = new KeyNamespace(process.env);
  const workflow = await readWorkflow(path, key);
  printNotices(key);
  return declare(() => workflow, isForced);
}

/** Resolves each action to its full name, since the agent knows calls only by that. */
export async function readWorkflow(path: string, key: KeyNamespace): Promise<Workflow> {
  const document = await readYamlFile(path, WORKFLOW_FILE);
  if (!document) throw new InputError(`${path} is not a file`);
  const workflow = parseInput(workflowSchema, document, path);
  const resolve = (text: string): Promise<string> =>
    key.resolveAction(text).catch((error: unknown) => {
      throw new InputError(`${path}: ${messageOf(error)}`);
    });
  for (const stage of workflow.stages) stage.action = await resolve(stage.action);
  workflow.driver &&= await resolve(workflow.driver);
  // Two spellings may have turned out to be one action.
  return parseInput(workflowSchema, workflow, path);
}

export function retarget(name: string, targetMs: number, isForced: boolean): Promise<Workflow> {
  return declare((declared) => ({ ...named(name, declared), targetMs }), isForced);
}

export function listWorkflows(): Promise<Workflow[]> {
  return withRedis(async (redis, keys) => {
    return (await new WorkflowStore(redis, keys.workflows).read())?.workflows ?? [];
  });
}

/** An earlier release stored names such as `_/hello` unresolved, and no call ever matches those. */
export function staleNameNotices(workflow: Workflow): string[] {
  return actionsOf(workflow)
    .filter((action) => !fullActionNameSchema.safeParse(action).success)
    .map((action) => `no call is named ${action}; apply the workflow "${workflow.name}" again`);
}

export async function removeWorkflow(name: string): Promise<void> {
  const isRemoved = await withRedis((redis, keys) =>
    new WorkflowStore(redis, keys.workflows).remove(name),
  );
  if (!isRemoved) named(name, await listWorkflows());
}

function named(name: string, declared: readonly Workflow[]): Workflow {
  const found = declared.find((workflow) => workflow.name === name);
  if (found) return found;
  const names = declared.map((workflow) => workflow.name).join(', ');
  throw new InputError(`no workflow is named "${name}"; declared are: ${names || 'none'}`);
}

function declare(
  choose: (declared: readonly Workflow[]) => Workflow,
  isForced: boolean,
): Promise<Workflow> {
  return withRedis(async (redis, keys) => {
    const store = new WorkflowStore(redis, keys.workflows);
    const { workflows = [] } = (await store.read()) ?? {};
    const workflow = choose(workflows);
    const others = workflows.filter(({ name }) => name !== workflow.name);
    if (others.length >= MAX_WORKFLOWS) {
      throw new InputError(`at most ${MAX_WORKFLOWS} workflows can be declared; remove one`);
    }
    for (const other of others) {
      const shared = actionsOf(other).find((action) => actionsOf(workflow).includes(action));
      if (!shared) continue;
      throw new InputError(`${shared} belongs to the workflow "${other.name}"; use a copy of it`);
    }
    const problem =
      !isForced && impossibilityOf(workflow.targetMs, await learnedLeastMs(workflow, redis, keys));
    if (problem) throw new InputError(`${problem}; raise it, or add --force`);
    await store.put(workflow);
    return workflow;
  });
}

/**
 * The shortest time that a run can take, by what the agent had learned at its last checkpoint.
 * A stage that it has not seen run counts as 0 ms.
 */
async function learnedLeastMs(
  { stages }: Workflow,
  redis: Redis,
  keys: RedisKeys,
): Promise<number> {
  const knowledge = parseJson(
    checkpointSchema,
    (await redis.get(keys.checkpoint)) ?? '',
  )?.knowledge;
  if (!knowledge) return 0;
  const pace = knowledge.machines.reduce((least, machine) => Math.min(least, machine.pace), 1);
  return leastMsOf(stages, ({ action }) => {
    const runMs = knowledge.demands.functions.find(({ name }) => name === action)?.runMs;
    return runMs?.count ? pace * runMs.value : 0;
  });
}

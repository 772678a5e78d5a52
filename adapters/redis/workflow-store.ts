import { parseJson } from '../../lib/parse-json';
import { MAX_WORKFLOWS, workflowSchema, type Workflow } from '../../core/workflows/workflow';
import type { Redis } from './redis';

/**
 * A field that is no workflow's name. It keeps the hash in Redis after the last workflow is
 * removed, so that a missing hash means that Redis was emptied.
 */
const MARK = '#';

/** Writes only if the hash is still missing, so that a newer declaration is not lost. */
const RESTORE = `
if redis.call('hget', KEYS[1], ARGV[1]) then return end
redis.call('hset', KEYS[1], unpack(ARGV))`;

export interface Declarations {
  readonly workflows: Workflow[];
  /** The names of those that are malformed, of another version or past the limit. */
  readonly unreadable: string[];
}

/** The declared workflows, in one hash by name. */
export class WorkflowStore {
  constructor(
    private readonly redis: Redis,
    private readonly key: string,
  ) {}

  /** Undefined if none has been declared since Redis was last emptied. */
  async read(): Promise<Declarations | undefined> {
    const { [MARK]: mark, ...texts } = await this.redis.hgetall(this.key);
    if (mark === undefined) return undefined;
    const declarations: Declarations = { workflows: [], unreadable: [] };
    for (const name of Object.keys(texts).sort()) {
      const hasRoom = declarations.workflows.length < MAX_WORKFLOWS;
      const workflow = hasRoom ? parseJson(workflowSchema, texts[name]!) : undefined;
      if (workflow?.name === name) declarations.workflows.push(workflow);
      else declarations.unreadable.push(name);
    }
    return declarations;
  }

  async put(workflow: Workflow): Promise<void> {
    await this.redis.hset(this.key, ...fieldsOf([workflow]));
  }

  /** False if there was none of that name. */
  async remove(name: string): Promise<boolean> {
    return name !== MARK && (await this.redis.hdel(this.key, name)) > 0;
  }

  async restore(workflows: readonly Workflow[]): Promise<void> {
    await this.redis.eval(RESTORE, 1, this.key, ...fieldsOf(workflows));
  }
}

function fieldsOf(workflows: readonly Workflow[]): string[] {
  return [MARK, '', ...workflows.flatMap((workflow) => [workflow.name, JSON.stringify(workflow)])];
}

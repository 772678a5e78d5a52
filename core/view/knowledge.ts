import { z } from 'zod';
import { invokerIdSchema } from '../protocol/controller-messages';
import type { ClusterView } from './cluster-view';
import { learnedDemandsSchema } from './function-demands';
import type { InvokerView } from './invoker-view';
import { learnedWorkSchema } from './invoker-work';

/** What a view has learned that outlasts the calls and containers of the moment. */
export const knowledgeSchema = z.object({
  profiles: z.array(
    z.tuple([
      z.string(),
      z.object({ runMs: z.number(), runCalls: z.int(), startMs: z.number(), startCalls: z.int() }),
    ]),
  ),
  demands: learnedDemandsSchema,
  machines: z.array(learnedWorkSchema.extend({ id: invokerIdSchema })),
});

export type Knowledge = z.infer<typeof knowledgeSchema>;

export function knowledgeOf(view: ClusterView): Knowledge {
  const machines = view.invokers.all().map(machineKnowledgeOf);
  return { profiles: view.profiles.entries(), demands: view.demands.learned(), machines };
}

export function machineKnowledgeOf({ id, work }: InvokerView): Knowledge['machines'][number] {
  return { id, ...work.learned() };
}

export function restoreKnowledge(view: ClusterView, knowledge: Knowledge): void {
  for (const [name, profile] of knowledge.profiles) view.profiles.set(name, { ...profile });
  view.demands.restore(knowledge.demands);
  for (const [name] of knowledge.profiles) view.noteLearned(name);
  for (const { name } of knowledge.demands.functions) view.noteLearned(name);
  for (const machine of knowledge.machines) view.invokers.get(machine.id).work.restore(machine);
}

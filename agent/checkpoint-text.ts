import { runInTurns, Turns } from '../adapters/process/turns';
import { CheckpointCopy, type CheckpointMoment } from '../core/view/checkpoint-copy';
import type { ClusterView } from '../core/view/cluster-view';
import { TextChunks } from '../lib/text-chunks';
import { addJsonInTurns } from './json-in-turns';

/** The JSON of the view's checkpoint as of now, in parts. Calls are answered while it is made. */
export async function checkpointText(
  view: ClusterView,
  moment: CheckpointMoment,
  spares: Buffer[] = [],
): Promise<TextChunks[]> {
  const newText = (): TextChunks => new TextChunks(spares);
  const [invokers, calls, machines] = [newText(), newText(), newText()];
  const copy = new CheckpointCopy(view, moment, (part) => {
    addItems(invokers, [part.invoker]);
    addItems(calls, part.calls);
    addItems(machines, [part.machine]);
  });
  const turns = new Turns();
  while (copy.copyNext()) if (turns.isOver) await turns.next();
  const [start, knowledge] = [newText(), newText()];
  start.addAscii('{');
  await addFields(start, copy.head, turns);
  start.addAscii('"invokers":[');
  invokers.addAscii('],"calls":[');
  calls.addAscii('],"knowledge":{');
  await addFields(knowledge, await runInTurns(copy.copyFunctions()), turns);
  knowledge.addAscii('"machines":[');
  machines.addAscii(']}}');
  return [start, invokers, calls, knowledge, machines];
}

function addItems(list: TextChunks, items: readonly object[]): void {
  for (const item of items) {
    if (list.bytes > 0) list.addAscii(',');
    list.add(JSON.stringify(item));
  }
}

/** Each is followed by a comma. */
async function addFields(text: TextChunks, fields: object, turns: Turns): Promise<void> {
  for (const [name, value] of Object.entries(fields)) {
    text.add(`"${name}":`);
    await addJsonInTurns(text, value, turns);
    text.addAscii(',');
  }
}

import { runInTurns, Turns } from '../adapters/process/turns';
import { CheckpointCopy, type CheckpointMoment } from '../core/view/checkpoint-copy';
import type { ClusterView } from '../core/view/cluster-view';
import { TextChunks } from '../lib/text-chunks';
import { addJsonInTurns } from './json-in-turns';

/** The JSON of the view's checkpoint as of now. Calls are answered while it is made. */
export async function checkpointText(
  view: ClusterView,
  moment: CheckpointMoment,
): Promise<Buffer[]> {
  const [invokers, calls, machines] = [new TextChunks(), new TextChunks(), new TextChunks()];
  const copy = new CheckpointCopy(view, moment, (part) => {
    addItems(invokers, [part.invoker]);
    addItems(calls, part.calls);
    addItems(machines, [part.machine]);
  });
  const turns = new Turns();
  while (copy.copyNext()) if (turns.isOver) await turns.next();
  const [start, knowledge] = [new TextChunks(), new TextChunks()];
  await addFields(start, copy.head, turns);
  await addFields(knowledge, await runInTurns(copy.copyFunctions()), turns);
  const parts = [
    ...['{', start, '"invokers":[', invokers, '],"calls":[', calls],
    ...['],"knowledge":{', knowledge, '"machines":[', machines, ']}}'],
  ];
  return parts.flatMap((part) => (typeof part === 'string' ? Buffer.from(part) : part.chunks()));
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

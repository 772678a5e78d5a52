import { CheckpointCopy } from '../../core/view/checkpoint-copy';

/** The whole checkpoint in one step. */
export function takeCheckpoint(view, streamId, nowMs) {
  const parts = [];
  const copy = new CheckpointCopy(view, { streamId, nowMs, shiftMs: 0 }, (part) =>
    parts.push(part),
  );
  while (copy.copyNext());
  return {
    ...copy.head,
    invokers: parts.map(({ invoker }) => invoker),
    calls: parts.flatMap(({ calls }) => calls),
    knowledge: { ...copy.functions(), machines: parts.map(({ machine }) => machine) },
  };
}

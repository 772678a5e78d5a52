import { CheckpointCopy } from '../../core/view/checkpoint-copy';

/** The whole checkpoint in one step. */
export function takeCheckpoint(view, streamId, nowMs) {
  const parts = [];
  const copy = new CheckpointCopy(view, { streamId, nowMs, shiftMs: 0 }, (part) =>
    parts.push(part),
  );
  while (copy.copyNext());
  const steps = copy.copyFunctions();
  let step = steps.next();
  while (!step.done) step = steps.next();
  return {
    ...copy.head,
    invokers: parts.map(({ invoker }) => invoker),
    calls: parts.flatMap(({ calls }) => calls),
    knowledge: { ...step.value, machines: parts.map(({ machine }) => machine) },
  };
}

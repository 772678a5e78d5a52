import { isHealthTest, type Container } from '../../core/openwhisk/container-pool';
import { isStemCell, type PreparationReason } from '../../core/protocol/containers';
import type { Action } from '../../core/protocol/controller-messages';
import type { ChangeOf, PoolChange } from '../../core/protocol/pool-reports';
import type { InvokerView } from '../../core/view/invoker-view';
import type { ViewObserver } from '../../core/view/view-observer';
import { Fifo } from '../../lib/fifo';

export const CONTAINER_EVENTS_KEPT = 1000;

const PREPARATION_WORDS: Record<PreparationReason, string> = {
  appointment: 'Its action is called regularly, and the next call was due.',
  'next-step': 'The step before it in a sequence or workflow had begun.',
  'new-version': 'Its action had been updated while it was busy.',
  'new-invoker': 'The invoker had just come up, and the action had no container.',
  drain: "The invoker that had the action's container was being drained.",
  'held-calls': "Calls were waiting, and the action's other containers were busy.",
  'stem-cell': 'Actions of this runtime and size have lately started cold.',
  rule: "The keeper's rule expected a call.",
};

export interface ContainerEvent {
  readonly atMs: number;
  readonly invoker: number;
  readonly action: string;
  readonly what: 'prepared' | 'evicted' | 'expired';
  /** Not for one that was prepared. */
  readonly idleMs?: number;
  readonly why: string;
}

/** The latest containers that reporting invokers have prepared or given up, each with its reason. */
export class ContainerHistory implements ViewObserver {
  private readonly events = new Fifo<ContainerEvent>();

  /** The newest first. */
  latest(count = CONTAINER_EVENTS_KEPT): ContainerEvent[] {
    const { size } = this.events;
    return Array.from({ length: Math.min(count, size) }, (_, back) =>
      this.events.at(size - 1 - back)!,
    );
  }

  onPoolChange(change: PoolChange, invoker: InvokerView, container: Container, atMs: number): void {
    if (isHealthTest(container.action.name)) return;
    const action = labelOf(container.action);
    if (change.is === 'preparing') {
      this.events.push({
        atMs,
        invoker: invoker.id,
        action,
        what: 'prepared',
        why: PREPARATION_WORDS[change.reason],
      });
    } else if (change.is === 'gone' && change.loss !== 'destroyed') {
      const idleMs = Math.max(0, Math.round(atMs - container.idleSinceMs));
      const why = lossWords(change, container, invoker.reported!.keeper);
      const unused = change.unused ? ' It had been prepared, and got no call.' : '';
      this.events.push({
        atMs,
        invoker: invoker.id,
        action,
        what: change.loss,
        idleMs,
        why: why + unused,
      });
    }
    if (this.events.size > CONTAINER_EVENTS_KEPT) this.events.shift();
  }
}

export function labelOf(action: Action): string {
  return isStemCell(action) ? `stem cell, ${action.kind} ${action.memoryMb} MB` : action.name;
}

function lossWords(
  { loss, evictedFor = '' }: ChangeOf<'gone'>,
  { terms }: Container,
  keeper: string | null,
): string {
  if (loss === 'expired') {
    return terms ? `${keeper} had no more use for it.` : 'It had passed the idle timeout.';
  }
  const room = `${isStemCell({ name: evictedFor }) ? 'A stem cell' : evictedFor} needed room`;
  if (keeper === null) return `${room}, and OpenWhisk's own rule evicts the longest unused.`;
  return terms
    ? `${room}, and by ${keeper}'s estimate this one saved the least delay for its memory.`
    : `${room}, and ${keeper} had seen no call of this one.`;
}

import type { Action, InvokerInfo } from '../protocol/controller-messages';
import { InvokerView } from './invoker-view';

/** One of OpenWhisk's two pools, in order of id. */
export interface InvokerGroup {
  readonly members: readonly InvokerView[];
  readonly usable: readonly InvokerView[];
}

const EMPTY_GROUP: InvokerGroup = { members: [], usable: [] };

/** Every invoker that has been heard of, and which of them an action may use. */
export class InvokerRegistry {
  private readonly byId = new Map<number, InvokerView>();
  private managed = EMPTY_GROUP;
  private blackbox = EMPTY_GROUP;

  all(): Iterable<InvokerView> {
    return this.byId.values();
  }

  /** An invoker that no controller has listed yet counts as down. */
  get(id: number): InvokerView {
    let invoker = this.byId.get(id);
    if (!invoker) this.byId.set(id, (invoker = new InvokerView(id)));
    return invoker;
  }

  groupFor(action: Action): InvokerGroup {
    return action.blackbox ? this.blackbox : this.managed;
  }

  /** The newest list wins. Controllers can disagree briefly; each checks our answer itself. */
  update(infos: readonly InvokerInfo[], nowMs: number): void {
    const listed = infos.map((info) => {
      const invoker = this.get(info.id);
      invoker.update(info, nowMs);
      return invoker;
    });
    this.managed = groupOf(listed.filter(({ info }) => info.managed));
    this.blackbox = groupOf(listed.filter(({ info }) => info.blackbox));
  }

  /** The newest list, as a controller sent it. */
  listed(): InvokerInfo[] {
    const listed = new Set([...this.managed.members, ...this.blackbox.members]);
    return [...listed].map(({ info }) => info).sort((a, b) => a.id - b.id);
  }
}

function groupOf(members: InvokerView[]): InvokerGroup {
  return { members, usable: members.filter(({ info }) => info.status === 'up') };
}

import { RecentMap } from '../../lib/recent-map';
import { containerKeyOf } from '../openwhisk/container-pool';
import type { Action } from '../protocol/controller-messages';
import { MAX_FUNCTIONS } from '../view/function-demands';

/** What a keeper knows of each action that can share containers. The long unused are forgotten. */
export class ByAction<State> {
  private readonly states = new RecentMap<State>(MAX_FUNCTIONS);

  constructor(private readonly create: (action: Action) => State) {}

  of(action: Action): State {
    const key = containerKeyOf(action);
    let state = this.states.get(key);
    if (!state) this.states.set(key, (state = this.create(action)));
    return state;
  }
}

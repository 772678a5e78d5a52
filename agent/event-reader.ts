import { isDeepStrictEqual } from 'node:util';
import { sharesContainers } from '../core/openwhisk/container-pool';
import type { Action } from '../core/protocol/controller-messages';
import { streamEventSchema, type StreamEvent } from '../core/protocol/events';
import { parseJson } from '../lib/parse-json';
import { RecentMap } from '../lib/recent-map';

const MAX_ACTIONS = 10_000;

/**
 * Parses the stream's events, and gives equal actions one object. The view then compares them
 * by identity, and keeps no copy for each call, which the garbage collector would have to move.
 */
export class EventReader {
  private readonly actions = new RecentMap<Action>(MAX_ACTIONS);

  /** Undefined if it is malformed or of another version. */
  read(text: string): StreamEvent | undefined {
    const event = parseJson(streamEventSchema, text);
    if (event?.type !== 'arrived' && event?.type !== 'placed') return event;
    const { action } = event;
    const known = this.actions.get(action.name);
    if (known && isSame(known, action)) event.action = known;
    else this.actions.set(action.name, action);
    return event;
  }
}

/**
 * Two actions of one revision have the same limits, but a call can carry its own deadline, so that
 * is compared too.
 */
function isSame(a: Action, b: Action): boolean {
  return sharesContainers(a, b) && (a.wishes === b.wishes || isDeepStrictEqual(a.wishes, b.wishes));
}

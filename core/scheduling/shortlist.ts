import type { Random } from '../../lib/random';
import { rankTop } from '../../lib/ranking';
import type { Action } from '../protocol/controller-messages';
import type { FunctionDemand } from '../view/function-demands';
import type { InvokerGroup } from '../view/invoker-registry';
import type { InvokerView } from '../view/invoker-view';

/** This many invokers are drawn for each that a place is left for; the least busy get them. */
const DRAWS_PER_PLACE = 4;
const PEERS = 12;
/** A function on more invokers than this is busy enough to have an idle container among them. */
const HOSTS_SEARCHED = 48;

export interface Shortlist {
  /** In order of id. */
  readonly candidates: readonly InvokerView[];
  /** A fair sample, which the candidates are not. */
  readonly peers: readonly InvokerView[];
}

/** At most `limit` invokers: up to half that have the function's containers, and a sample. */
export function shortlist(
  { probeOrder, usable, usableById }: InvokerGroup,
  action: Action,
  demand: FunctionDemand,
  limit: number,
  random: Random,
): Shortlist {
  const warm: InvokerView[] = [];
  const busy: InvokerView[] = [];
  for (const id of demand.someHosts(HOSTS_SEARCHED)) {
    const invoker = usableById.get(id);
    if (invoker) (invoker.warmSlots(action) > 0 ? warm : busy).push(invoker);
  }
  const hosts = [...leastBusyFirst(warm), ...leastBusyFirst(busy)];
  const chosen = new Set(hosts.slice(0, limit / 2));
  // Where the view knows of no container, these two are the likeliest to have one all the same.
  if (hosts.length === 0) {
    const home = probeOrder.first(action, ({ id }) => usableById.has(id));
    const last = usableById.get(demand.lastInvokerId ?? NaN);
    for (const usual of [home, last]) if (usual && chosen.size < limit / 2) chosen.add(usual);
  }
  const drawn: InvokerView[] = [];
  for (let draws = (DRAWS_PER_PLACE * limit) / 2; draws > 0; draws--) {
    drawn.push(usable[random.index(usable.length)]!);
  }
  const peers = drawn.slice(0, PEERS);
  for (const invoker of leastBusyFirst(drawn)) {
    if (chosen.size < limit) chosen.add(invoker);
  }
  return { candidates: [...chosen].sort((a, b) => a.id - b.id), peers };
}

/** Each is looked at once, since on a large cluster few of them are in the processor's cache. */
function leastBusyFirst(invokers: readonly InvokerView[]): InvokerView[] {
  const scores = invokers.map(({ callsInFlight, work }) => -callsInFlight / work.host.cores);
  return rankTop(scores, scores.length).map((index) => invokers[index]!);
}

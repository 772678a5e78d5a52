import type { InvokeAnswer, OpenWhiskApi } from '../../adapters/openwhisk/api';
import { ANNOTATIONS } from '../../core/protocol/wishes';
import { actionPath } from './benchmark-actions';
import type { Clock } from './clock';
import type { PlannedCall } from './plan';

/** Each holds a socket, and 1,024 open files is a common limit. */
export const MAX_OPEN_REQUESTS = 900;
/** Far below the 24 days at which a timer overflows. */
const MAX_SLEEP_MS = 60_000;

export interface SentCall {
  readonly functionName: string;
  /** When it was due, since the start of the replay. */
  readonly arrivedMs: number;
  /** How much later than that it left. */
  readonly lateMs: number;
  readonly answer: InvokeAnswer | { readonly kind: 'not-sent' };
}

/** Open loop: each call leaves when it is due, whether or not earlier ones have been answered. */
export async function sendCalls(
  api: Pick<OpenWhiskApi, 'invoke'>,
  calls: readonly PlannedCall[],
  timeScale: number,
  clock: Clock,
  onSent: (count: number) => void,
): Promise<SentCall[]> {
  const startMs = clock.nowMs();
  const elapsedMs = (): number => clock.nowMs() - startMs;
  const sent: Promise<SentCall>[] = [];
  let openRequests = 0;

  async function send({ spec, factor, qos }: PlannedCall, arrivedMs: number): Promise<SentCall> {
    const call = { functionName: spec.name, arrivedMs, lateMs: elapsedMs() - arrivedMs };
    if (openRequests >= MAX_OPEN_REQUESTS) return { ...call, answer: { kind: 'not-sent' } };
    openRequests++;
    const answer = await api.invoke(actionPath(spec), {
      factor,
      ...(qos && { [ANNOTATIONS.qos]: qos }),
    });
    openRequests--;
    return { ...call, answer };
  }

  for (const call of calls) {
    const dueMs = call.atMs * timeScale;
    while (elapsedMs() < dueMs) await clock.sleep(Math.min(dueMs - elapsedMs(), MAX_SLEEP_MS));
    sent.push(send(call, dueMs));
    onSent(sent.length);
  }
  return Promise.all(sent);
}

import { z } from 'zod';
import { parseJson } from '../../lib/parse-json';
import { MAX_DURATION_MS } from '../../lib/units';

/** From this status code on, the invoker destroys the container. */
export const FIRST_FATAL_STATUS = 2;

/** What an invoker measured for one call. */
export interface TimingRecord {
  readonly type: 'timing';
  readonly callId: string;
  readonly actionName: string;
  readonly invoker: number;
  /** From the controller's receipt of the request until `/init`, or `/run` if warm. */
  readonly waitMs: number;
  /** 0 for a warm start. */
  readonly initMs: number;
  /** The `/run` alone. */
  readonly runMs: number;
  /** OpenWhisk's: 0 success, 1 application error, 2 developer error, 3 system error. */
  readonly statusCode: number;
}

const eventSchema = z.object({
  eventType: z.literal('Activation'),
  source: z.string().regex(/^invoker\d+$/),
  body: z.object({
    name: z.string(),
    activationId: z.string(),
    statusCode: z.int(),
    duration: z.number().min(0).max(MAX_DURATION_MS),
    // It spans two hosts' clocks, so it can be negative.
    waitTime: z.number().max(MAX_DURATION_MS),
    initTime: z.number().min(0).max(MAX_DURATION_MS),
  }),
});

/** Compiled, because there is one for every call. */
const activationEventSchema = z.compile(eventSchema);

/** Reads a message of OpenWhisk's `events` topic. Metrics and controllers' events give nothing. */
export function timingFromUserEvent(text: string): TimingRecord | undefined {
  const event = parseJson(activationEventSchema, text);
  if (!event) return undefined;
  const { source, body } = event;
  return {
    type: 'timing',
    callId: body.activationId,
    actionName: body.name,
    invoker: Number(source.slice('invoker'.length)),
    waitMs: Math.max(0, body.waitTime),
    initMs: body.initTime,
    runMs: Math.max(0, body.duration - body.initTime),
    statusCode: body.statusCode,
  };
}

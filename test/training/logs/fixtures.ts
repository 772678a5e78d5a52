import { WHISKRANK_FEATURES } from '../../../core/features/whiskrank-features';

const WIDTH = WHISKRANK_FEATURES.featureNames.length;

/** Of two candidates, the first is warm. */
export const FEATURES = new Float32Array(2 * WIDTH).fill(1, 0, 1);

/** By a network that scores both alike. */
export function aDecision(call: number, invoker = 0, overrides = {}) {
  return {
    ...{ v: 1, type: 'decision', callId: `call-${call}`, action: 'guest/hello', atMs: 500 * call },
    ...{ controller: '0', shadow: false, policy: 'mine.onnx', model: 'abc' },
    featureSet: WHISKRANK_FEATURES.name,
    features: Buffer.from(FEATURES.buffer).toString('base64'),
    ...{ candidates: [0, 1], scores: [0, 0], ranked: [invoker, 1 - invoker] },
    ...{ exploration: 1, probability: 0.5 },
    ...overrides,
  };
}

/** A call takes 1 s on the first invoker, and 3 s on the second. */
export function anOutcome(call: number, invoker = 0, overrides = {}) {
  return {
    ...{ v: 1, type: 'outcome', callId: `call-${call}`, action: 'guest/hello', invoker },
    ...{ placedAtMs: 500 * call, completedAtMs: 500 * call + 1000 + 2000 * invoker },
    ...{ fallback: null, waitedMs: 0, outcome: 'ok', guessedCold: false, timing: null },
    ...overrides,
  };
}

export function logOf(records: readonly (object | string)[]): string {
  const lines = records.map((one) => (typeof one === 'string' ? one : JSON.stringify(one)));
  return `${lines.join('\n')}\n`;
}

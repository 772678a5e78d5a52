import { keeperNamed } from '../../core/registry/keepers';
import { ruleNamed } from '../../core/registry/policies';
import { play } from './played-calls';

/** As `play`, under `hiku` and a keeper, which is a name or a definition. */
export function playKept(keeper, functions, arrivals, { policy = 'hiku', ...options } = {}) {
  const definition = typeof keeper === 'string' ? keeperNamed(keeper) : keeper;
  const sorted = arrivals.map((arrival) => [arrival].flat()).sort((a, b) => a[0] - b[0]);
  return play({ ...ruleNamed(policy), keeper: definition }, functions, sorted, options);
}

/** The arrivals of one function at these times. */
export function callsOf(functionIndex, timesMs, fromMs = 0) {
  return timesMs.map((atMs) => [fromMs + atMs, functionIndex]);
}

export function causesOf(name, { results, causes }) {
  return causes.filter((_, index) => results[index].functionName === name);
}

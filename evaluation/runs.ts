import { InputError } from '../lib/input-error';

const MAX_RUNS = 32;

export interface Sweep {
  readonly path: string;
  readonly values: readonly string[];
}

export interface RunChoice {
  readonly label?: string;
  readonly scenario: string;
  readonly overrides: readonly string[];
}

/** Reads `PATH=A,B,C`. A comma inside a YAML list or map does not end its value. */
export function parseSweep(text: string): Sweep {
  const [, path = '', list = ''] = /^([^=]+)=(.*)$/s.exec(text) ?? [];
  const values = [''];
  let depth = 0;
  for (const character of list) {
    if ('[{'.includes(character)) depth++;
    if (']}'.includes(character)) depth--;
    if (character === ',' && depth === 0) values.push('');
    else values[values.length - 1] += character;
  }
  const distinct = new Set(values.map((value) => value.trim()).filter((value) => value !== ''));
  if (distinct.size === 0) {
    throw new InputError(
      `cannot sweep ${text}: write it as PATH=A,B,C, such as service.memory=tight,medium,roomy`,
    );
  }
  return { path: path.trim(), values: [...distinct] };
}

/** A run for each scenario and each value. A swept value is set last, so it wins. */
export function runsOf(
  scenarios: readonly string[],
  overrides: readonly string[],
  sweep?: Sweep,
): RunChoice[] {
  const settings = sweep?.values.map((value) => [`${sweep.path}=${value}`]) ?? [[]];
  const runs = scenarios.flatMap((scenario) =>
    settings.map((setting) => ({
      label: [...(scenarios.length > 1 ? [scenario] : []), ...setting].join(', ') || undefined,
      scenario,
      overrides: [...overrides, ...setting],
    })),
  );
  if (runs.length > MAX_RUNS) {
    throw new InputError(`${runs.length} runs are too many; sweep at most ${MAX_RUNS} at a time`);
  }
  return runs;
}

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../../lib/input-error';
import { scenarioSchema, type Scenario } from '../../workloads/scenario';
import { scratchFolder } from '../support/cli';

/** Each `write` without a name makes a new CSV file. */
export function scratchFiles() {
  const path = scratchFolder();
  let files = 0;
  const write = (contents: string | Buffer, name = `file-${++files}.csv`): string => {
    writeFileSync(join(path, name), contents);
    return join(path, name);
  };
  return { path, write };
}

export async function refusalOf(attempt: Promise<unknown>): Promise<string> {
  const error = await attempt.then(
    () => undefined,
    (reason: unknown) => reason,
  );
  expect(error).toBeInstanceOf(InputError);
  return (error as InputError).message;
}

/** Its functions each take one CPU second a call. */
export function smallScenario(functionCount: number, traffic: object): Scenario {
  return scenarioSchema.parse({
    version: 1,
    name: 'small',
    invokers: [{ count: 2, cores: 1, memoryMb: 1024 }],
    functions: Array.from({ length: functionCount }, (_, index) => ({
      ...{ name: `f${index}`, memoryMb: 128, threads: 1 },
      ...{ runMs: 1000, createMs: 100, initMs: 100 },
    })),
    traffic: { windowMinutes: 3, msPerMinute: 1000, calls: { min: 1, max: 100 }, ...traffic },
  });
}

export function countsCsv(rows: readonly (readonly number[])[]): string {
  const header = ['HashFunction', ...rows[0]!.map((_, minute) => minute + 1)];
  return [header, ...rows.map((row, index) => [`f${index}`, ...row])].join('\n');
}

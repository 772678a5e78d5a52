import type { Readable, Writable } from 'node:stream';
import { z } from 'zod';
import { linesOf } from '../../adapters/files/lines';
import { InputError, messageOf } from '../../lib/input-error';
import { parseJson } from '../../lib/parse-json';
import { openStepping, type Stepping, type SteppingChoice } from './open-stepping';
import { SteppedEnvironment, type StepReport } from './stepped-environment';

/** The protocol is in docs/gymnasium.md. Adding a field keeps the version. */
const STEP_PROTOCOL_VERSION = 1;
const MAX_LINE_CHARACTERS = 1_000_000;

const orderSchema = z.union([z.int().min(0), z.strictObject({ reset: z.int().min(0) }), z.null()]);

/** Answers requests until the input ends. A failure is sent as the last line, and then thrown. */
export async function serveSteps(
  choice: SteppingChoice & { readonly environments: number },
  input: Readable,
  output: Writable,
): Promise<void> {
  try {
    await answerAll(await openStepping(choice), choice.environments, input, output);
  } catch (error) {
    await send(output, { error: messageOf(error) });
    throw error;
  }
}

async function answerAll(
  stepping: Stepping,
  count: number,
  input: Readable,
  output: Writable,
): Promise<void> {
  const { featureSet, rows, holds } = stepping;
  const size = rows * featureSet.featureNames.length;
  const observations = new Float32Array(count * size);
  const environments = Array.from(
    { length: count },
    (_, at) => new SteppedEnvironment(stepping, observations.subarray(at * size, (at + 1) * size)),
  );
  const requestSchema = z.array(orderSchema).length(count);
  await send(output, {
    v: STEP_PROTOCOL_VERSION,
    environments: count,
    features: featureSet.name,
    featureNames: featureSet.featureNames,
    rows,
    actions: holds ? rows + 1 : rows,
  });
  for await (const line of linesOf(() => input, 'a request', MAX_LINE_CHARACTERS)) {
    const orders = parseJson(requestSchema, line);
    if (!orders) {
      throw new InputError(
        `a request is a JSON list of ${count}: an action, {"reset":N} or null each`,
      );
    }
    const reports: (StepReport | null)[] = [];
    for (const [at, order] of orders.entries()) {
      const environment = environments[at]!;
      if (typeof order === 'number') reports.push(await environment.step(order));
      else reports.push(order && (await environment.reset(order.reset)));
    }
    await send(output, reports, observations);
  }
}

/** It waits for the write, so a client that does not read cannot make replies pile up. */
function send(output: Writable, json: unknown, numbers = new Float32Array()): Promise<void> {
  const parts = [Buffer.from(`${JSON.stringify(json)}\n`), new Uint8Array(numbers.buffer)];
  return new Promise((resolve) => output.write(Buffer.concat(parts), () => resolve()));
}

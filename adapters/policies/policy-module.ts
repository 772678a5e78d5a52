import { readFileSync, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { inspect } from 'node:util';
import { z } from 'zod';
import type { PlacementRequest, Policy, PolicyDefinition } from '../../core/policies/policy';
import type { HostSample } from '../../core/protocol/host-sample';
import { Reads } from '../../core/view/reads';
import { InputError, messageOf, parseInput } from '../../lib/input-error';
import { isLfsPointer, LFS_POINTER } from '../../lib/lfs-pointer';
import { Random } from '../../lib/random';

/** The contract is in docs/policies.md. Adding a field keeps the version. */
const CONTRACT_VERSION = 1;

type CreatePolicy = (tools: { random: () => number }) => unknown;

const moduleSchema = z.object({
  version: z.literal(CONTRACT_VERSION, `expected \`export const version = ${CONTRACT_VERSION}\``),
  readsSamples: z.boolean().default(true),
  createPolicy: z.custom<CreatePolicy>(
    (value) => typeof value === 'function',
    'expected an exported function',
  ),
});

type PolicyModule = z.output<typeof moduleSchema>;

/** One sample serves many decisions, so it is copied once. */
const plainSamples = new WeakMap<HostSample, object>();

/** Runs a user's JavaScript in this process: it is trusted code. */
export async function loadPolicyModule(path: string): Promise<PolicyDefinition> {
  const source = `cannot use the policy module ${path}`;
  let exported: Record<string, unknown>;
  try {
    if (!statSync(path).isFile()) throw new Error('it is not a file');
    if (isLfsPointer(readFileSync(path))) throw new Error(LFS_POINTER);
    exported = await import(pathToFileURL(resolve(path)).href);
  } catch (error) {
    throw new InputError(`${source}: ${oneLine(messageOf(error))}`);
  }
  // What CommonJS exports arrives as the default.
  const contract = parseInput(moduleSchema, { ...Object(exported.default), ...exported }, source);
  try {
    // Tried now, so that a mistake shows before a long run, or before the agent connects.
    createPolicy(contract, new Random('trial'));
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
  return { name: path, create: (random) => createPolicy(contract, random) };
}

function createPolicy(contract: PolicyModule, random: Random): Policy {
  const { readsSamples } = contract;
  let score: unknown;
  try {
    score = contract.createPolicy({ random: () => random.uniform() });
  } catch (error) {
    throw new InputError(`createPolicy failed: ${oneLine(messageOf(error))}`);
  }
  if (typeof score !== 'function') {
    throw new InputError(`createPolicy must return a function (got ${describe(score)})`);
  }
  return {
    reads: readsSamples ? Reads.Samples : Reads.Profiles,
    score: (request) => ({
      scores: checkedScores(score(plainRequest(request, readsSamples)), request.candidates.length),
    }),
  };
}

/** Frozen copies, field by field, so that a module can neither change our state nor rely on it. */
function plainRequest(request: PlacementRequest, readsSamples: boolean): object {
  const { action, profile, nowMs } = request;
  const { name, caller, memoryMb, timeoutMs, maxConcurrent } = action;
  const candidates = request.candidates.map((invoker) =>
    Object.freeze({
      id: invoker.id,
      memoryMb: invoker.memoryMb,
      unreservedMb: invoker.unreservedMb,
      callsInFlight: invoker.callsInFlight,
      warmSlots: invoker.warmSlots(action),
      hasRoom: invoker.hasRoomFor(action),
      sample: plainSample(readsSamples ? invoker.freshSample(nowMs) : undefined),
    }),
  );
  return Object.freeze({
    nowMs,
    action: Object.freeze({ name, caller, memoryMb, timeoutMs, maxConcurrent }),
    profile: Object.freeze({
      runMs: profile?.runCalls ? profile.runMs : null,
      startMs: profile?.startCalls ? profile.startMs : null,
    }),
    candidates: Object.freeze(candidates),
  });
}

function plainSample(sample: HostSample | undefined): object | null {
  if (!sample) return null;
  let plain = plainSamples.get(sample);
  if (!plain) {
    const { intervalMs, cores, memoryTotalBytes, cpuPressure } = sample;
    const metrics = Object.freeze({ ...sample.metrics });
    const missing = Object.freeze([...sample.missing]);
    plain = Object.freeze({ intervalMs, cores, memoryTotalBytes, cpuPressure, metrics, missing });
    plainSamples.set(sample, plain);
  }
  return plain;
}

function checkedScores(scores: unknown, candidates: number): number[] {
  if (scores instanceof Promise) {
    // Left alone, a rejection would end the agent.
    scores.catch(() => undefined);
    throw new InputError('scores must be returned at once, not as a promise');
  }
  const isList =
    Array.isArray(scores) || scores instanceof Float64Array || scores instanceof Float32Array;
  const list: number[] = isList && scores.length === candidates ? Array.from(scores) : [];
  if (list.length === candidates && list.every(Number.isFinite)) return list;
  throw new InputError(
    `expected an array of ${candidates} finite scores, one a candidate (got ${describe(scores)})`,
  );
}

function describe(value: unknown): string {
  return oneLine(inspect(value, { depth: 0, maxArrayLength: 12, maxStringLength: 60 }));
}

function oneLine(text: string): string {
  return text.replace(/\s*\n\s*/g, ' ');
}

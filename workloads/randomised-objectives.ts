import type { MachineFacts } from '../core/protocol/machine-facts';
import type { Random } from '../lib/random';
import { mean } from '../lib/statistics';
import type { HardwareProfile } from '../core/view/starting-profiles';
import { logUniform, oneOf } from './draws';
import { drawRandomised, drawWindows, RANDOMISED_SHAPE } from './randomised';
import { scenarioSchema, type Scenario } from './scenario';
import { steadySource } from './steady-source';
import type { TraceWindow } from './window-pool';
import type { FunctionSpec, Workload } from './workload';
import { arrivalsOf } from './workload-source';

const ACCELERATED_SHARE = 0.6;
const STEADY_SHARE = 0.6;
const STEADY_CALLS = { min: 400, max: 1200 };
const MEMORY_MB = 1024;
/**
 * For each kind of accelerator: the chance that a node has one, and the ranges of its speed,
 * start-up time and energy relative to a CPU's.
 */
const ACCELERATORS = {
  quick: { chance: 0.5, speed: [2, 8], start: [1.1, 3], energy: [0.3, 1.3] },
  frugal: { chance: 0.25, speed: [1.5, 20], start: [1.5, 10], energy: [0.08, 0.6] },
} as const;

type Drawn = { scenario: Scenario; workload: Workload };

/** Draws a random cluster with deadlines and power figures, for `train --objective`. */
export function drawWithObjectives(windows: readonly TraceWindow[], random: Random): Drawn {
  return random.uniform() < ACCELERATED_SHARE
    ? drawAccelerated(windows, random)
    : withObjectives(drawRandomised(windows, random), random);
}

/** Invokers that run many calls at once, with declared power and no offline profile. */
function withObjectives({ scenario, workload }: Drawn, random: Random): Drawn {
  const functions = scenario.functions.map((spec) => {
    const coldMs = random.index(2) * (spec.createMs + spec.initMs);
    const deadlineMs = (spec.runMs + coldMs) * logUniform(random, 1.3, 6) + 100;
    return random.uniform() < 0.75 ? { ...spec, deadlineMs } : spec;
  });
  const invokers = scenario.invokers.flatMap((group) => {
    const thrifty = random.index(group.count + 1);
    return [thrifty, group.count - thrifty].map((count, index) => {
      const busyWatts = group.cores * group.speed * (index ? 10 : logUniform(random, 3, 10));
      return { ...group, count, machine: { busyWatts } };
    });
  });
  return {
    scenario: { ...scenario, functions, invokers: invokers.filter(({ count }) => count > 0) },
    workload: { ...workload, functions },
  };
}

/** Invokers that hold one container, some of them accelerators, and profiled functions. */
function drawAccelerated(windows: readonly TraceWindow[], random: Random): Drawn {
  const nodes = 3 + random.index(7);
  const cpusPerNode = 2 + random.index(3);
  const typicalRunMs = logUniform(random, 100, 1500);
  const functions = Array.from({ length: 2 + random.index(3) }, (_, index) =>
    drawFunction(`f${index}`, typicalRunMs, random),
  );
  const busyCpus = logUniform(random, 0.1, 0.45) * nodes * cpusPerNode;
  const gapMs = mean(functions.map(({ runMs }) => runMs)) / busyCpus;
  const calls = Math.round(logUniform(random, STEADY_CALLS.min, STEADY_CALLS.max));
  const { minutes } = RANDOMISED_SHAPE;
  const scenario = scenarioSchema.parse({
    version: 1,
    name: 'randomised',
    invokers: Array.from({ length: nodes }, (_, node) =>
      drawNode(node, cpusPerNode, random),
    ).flat(),
    functions,
    traffic: {
      windowMinutes: minutes,
      msPerMinute: Math.min(60_000, (calls * gapMs) / minutes),
      calls: { min: calls, max: calls },
    },
    platform: { startingProfiles: false },
  });
  if (random.uniform() < STEADY_SHARE) {
    return { scenario, workload: steadySource(scenario).draw(random.index(2 ** 31), 0) };
  }
  const chosen = [0, 1].flatMap(() => drawWindows(windows, 2 * functions.length, random));
  const minuteMs = (gapMs * chosen.length * mean(chosen.map((one) => one.calls))) / minutes;
  const arrivals = arrivalsOf(chosen, minuteMs, random).map(({ atMs, functionIndex }) => {
    return { atMs, functionIndex: functionIndex % functions.length };
  });
  return { scenario, workload: { functions: scenario.functions, arrivals } };
}

function drawNode(index: number, cpus: number, random: Random): object[] {
  const groupOf = (hardware: string, count: number): object => {
    const machine: MachineFacts = { hardware, node: `n${index}` };
    return { count, cores: 1, memoryMb: MEMORY_MB, machine };
  };
  const fitted = Object.entries(ACCELERATORS).filter(([, { chance }]) => random.uniform() < chance);
  return [groupOf('cpu', cpus), ...fitted.map(([hardware]) => groupOf(hardware, 1))];
}

function drawFunction(name: string, typicalRunMs: number, random: Random): FunctionSpec {
  const runMs = typicalRunMs * logUniform(random, 0.5, 2);
  const startMs = runMs * logUniform(random, 2, 20);
  const energyJoules = (runMs * logUniform(random, 10, 100)) / 1000;
  const hardware: Record<string, HardwareProfile> = { cpu: { runMs, startMs, energyJoules } };
  for (const [kind, { speed, start, energy }] of Object.entries(ACCELERATORS)) {
    hardware[kind] = {
      runMs: runMs / logUniform(random, speed[0], speed[1]),
      startMs: startMs * logUniform(random, start[0], start[1]),
      energyJoules: energyJoules * logUniform(random, energy[0], energy[1]),
    };
  }
  const qos = oneOf(random, [['high'], ['low'], ['high', 'medium', 'low']] as const);
  const variation = oneOf(random, [0.02, 0.1, 0.2]);
  const times = { runMs, createMs: 0, initMs: startMs, variation };
  return { name, memoryMb: MEMORY_MB, threads: 1, ...times, hardware, qos };
}

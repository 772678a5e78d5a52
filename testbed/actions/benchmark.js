// The body of every benchmark action. `whiskrank replay` puts one line above it:
//   const settings = { initCpuMs, runCpuMs, sleepMs, threads };
/* global settings, process, setTimeout */
const { once } = require('events');
const { Worker } = require('worker_threads');

/**
 * Computes until the process, over all its threads, has used `untilCpuMs` of CPU time. Unlike the
 * wall clock, that stands still while the container waits for a core, so contention shows.
 * Workers receive this function as text, so it must refer to nothing outside itself.
 */
function compute(untilCpuMs) {
  let state = 1;
  for (;;) {
    const { user, system } = process.cpuUsage();
    if ((user + system) / 1000 >= untilCpuMs) return state;
    for (let step = 0; step < 50_000; step++) state = (Math.imul(state, 48271) + step) | 0;
  }
}

function usedCpuMs() {
  const { user, system } = process.cpuUsage();
  return (user + system) / 1000;
}

function startWorker() {
  const source = `
    const { parentPort } = require('worker_threads');
    parentPort.on('message', (untilCpuMs) => parentPort.postMessage((${compute})(untilCpuMs)));`;
  return new Worker(source, { eval: true });
}

// Top-level code runs during the runtime's /init, so only a cold start pays for it.
const initUntilCpuMs = usedCpuMs() + settings.initCpuMs;
const workers = Array.from({ length: settings.threads - 1 }, startWorker);
compute(initUntilCpuMs);

/** `factor` stretches this one call. The caller draws it, so that a seed repeats a replay. */
async function main({ factor = 1 }) {
  const startCpuMs = usedCpuMs();
  const untilCpuMs = startCpuMs + settings.runCpuMs * factor;
  const helping = workers.map((worker) => {
    worker.postMessage(untilCpuMs);
    return once(worker, 'message');
  });
  compute(untilCpuMs);
  await Promise.all(helping);
  if (settings.sleepMs > 0) {
    await new Promise((resolve) => setTimeout(resolve, settings.sleepMs * factor));
  }
  return { cpuMs: Math.round(usedCpuMs() - startCpuMs) };
}

exports.main = main;

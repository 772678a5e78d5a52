import type { Engine } from './engine';

/**
 * Makes `ready` watch the start anew. Compose leaves a running container alone, and would take its
 * old health for the verdict on this start. A restart is what sets that back to `starting`.
 */
export async function restartReady(engine: Pick<Engine, 'containers' | 'restart'>): Promise<void> {
  const ready = (await engine.containers()).find(({ service }) => service === 'ready');
  // One that has exited is started too, as it may still have been running when Compose looked.
  if (ready && ready.status !== 'created') await engine.restart(ready);
}

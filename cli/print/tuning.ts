import type { Tuning } from '../../training/tuning/tune';
import { terminalTable, wrapped } from './terminal-table';

export function printTuning({ cases, start, trials }: Tuning): void {
  for (const { scenario, arrivals, episodes, isInService } of cases) {
    const measure = isInService ? 'added delay' : 'completion time';
    console.log(
      wrapped(`Simulated: ${measure} in ${scenario}, on ${arrivals}; episodes: ${episodes}`),
    );
  }
  const startMs = trials.find(({ policy }) => policy === start)!.meanMs;
  const rows = trials.map(({ policy, meanMs }) => {
    const percent = 100 * (meanMs / startMs - 1);
    const change = policy === start ? '' : `${percent > 0 ? '+' : ''}${percent.toFixed(1)} %`;
    return [policy, `${meanMs.toFixed(1)} ms`, change];
  });
  console.log(terminalTable({ head: ['Settings', 'Mean', 'Change'], rows }));
  const best = trials[0]!.policy;
  if (best === start) return console.log('No setting that was tried does better.');
  console.log(wrapped(`Best: ${best}`));
  console.log('These workloads chose it, and so flatter it. Judge it with `whiskrank evaluate`.');
}

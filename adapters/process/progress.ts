import { Format, SingleBar } from 'cli-progress';

const LOG_INTERVAL_MS = 10_000;

/** Shows a bar on stderr while `work` runs; without a terminal, a line now and then if `logged`. */
export async function withProgress<Result>(
  { label, steps, logged }: { label: string; steps: number; logged: boolean },
  work: (step: (stepsDone?: number) => void) => Promise<Result>,
): Promise<Result> {
  const bar = new SingleBar({
    format: `${label} [{bar}] {value}/{total}, {eta_formatted} left`,
    // Until it has an estimate, the library passes a word such as 'INF' for the seconds.
    formatTime: (seconds, ...rest) =>
      Number.isFinite(seconds) ? Format.TimeFormat(seconds, ...rest) : '?',
    clearOnComplete: true,
    etaBuffer: 200,
    noTTYOutput: logged,
    notTTYSchedule: LOG_INTERVAL_MS,
  });
  bar.start(steps, 0);
  try {
    return await work((done) => (done === undefined ? bar.increment() : bar.update(done)));
  } finally {
    bar.stop();
  }
}

import { Command } from 'commander';
import { InputError } from '../../lib/input-error';
import type { HostSample } from '../../core/protocol/host-sample';
import { jsonOption } from '../options';

export function collectorCommand(): Command {
  return new Command('collector')
    .description("publish an invoker's host metrics; set up by WHISKRANK_* variables")
    .option('--once', 'print one sample and exit; needs no Redis')
    .addOption(jsonOption())
    .action(async ({ once, json }: { once?: boolean; json?: boolean }) => {
      if (json && !once) throw new InputError('--json needs --once');
      const { readCollectorConfig } = await import('../../collector/config.js');
      const { runCollector, sampleOnce } = await import('../../collector/collector.js');
      const config = readCollectorConfig(process.env);
      if (once) {
        const sample = await sampleOnce(config);
        console.log(json ? JSON.stringify(sample) : describe(sample));
        return;
      }
      const { createLogger } = await import('../../adapters/process/logger.js');
      const logger = createLogger('collector', config.WHISKRANK_LOG_LEVEL);
      const stop = new AbortController();
      for (const signal of ['SIGINT', 'SIGTERM']) process.once(signal, () => stop.abort());
      await runCollector(config, logger, stop.signal);
    });
}

function describe(sample: HostSample): string {
  const missing = new Set<string>(sample.missing);
  const { intervalMs, cores, memoryTotalBytes, cpuPressure } = sample;
  const values = {
    intervalMs,
    cores,
    memoryTotalBytes,
    cpuPressure,
    ...sample.interference,
    ...sample.machine,
    ...sample.metrics,
  };
  return Object.entries(values)
    .filter(([, value]) => value !== undefined)
    .map(([name, value]) => {
      const text = value === null || missing.has(name) ? 'missing' : String(value);
      return name.padEnd(22) + text.padStart(14);
    })
    .join('\n');
}

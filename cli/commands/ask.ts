import { Command } from 'commander';
import { InputError } from '../../lib/input-error';
import type { Wish } from '../../selection/client/client';
import type { ParameterOptions } from '../../operations/profile/action-parameters';
import { jsonOption, numberBetween } from '../options';

interface AskOptions extends ParameterOptions, Omit<Wish, 'task' | 'weights'> {
  readonly latency?: number;
  readonly accuracy?: number;
  readonly client?: string;
  readonly json?: boolean;
}

export function askCommand(): Command {
  const share = numberBetween(0, 1);
  const weight = numberBetween(0, 100);
  const collect = (text: string, earlier: string[] = []): string[] => [...earlier, text];
  return new Command('ask')
    .description('select a model for a task, invoke it and report back')
    .argument('<task>', 'as in the annotation whiskrank-task')
    .option('--latency <weight>', 'its weight (default: 1 less that of accuracy, or 0.5)', weight)
    .option('--accuracy <weight>', 'its weight (default: 1 less that of latency)', weight)
    .option('--input <kind>', 'only variants with this whiskrank-input')
    .option('--output <kind>', 'only variants with this whiskrank-output')
    .option('--min-accuracy <share>', 'only variants that state at least this', share)
    .option('--size <n>', "of the input (default: its JSON's length)", numberBetween(1e-6, 1e12))
    .option('--client <name>', 'where you are; network delay is learned for each')
    .option('-p, --param <name=value>', 'a parameter, as JSON or else as text', collect)
    .option('--file <name=path>', "a parameter that holds a file's bytes in Base64", collect)
    .option('-P, --param-file <file>', 'parameters, as a JSON object')
    .addOption(jsonOption())
    .addHelpText('after', "\nIt uses wsk's address and key, and WHISKRANK_SELECTOR_URL.")
    .action(ask);
}

async function ask(task: string, options: AskOptions): Promise<void> {
  const { readParameters } = await import('../../operations/profile/action-parameters.js');
  const { withSelectorClient } = await import('../../selection/client/with-selector-client.js');
  const { input, output, minAccuracy, size } = options;
  const latency = options.latency ?? 1 - (options.accuracy ?? 0.5);
  const weights = { latency, accuracy: options.accuracy ?? 1 - latency };
  if (weights.latency < 0 || weights.accuracy < 0) {
    throw new InputError('give one weight from 0 to 1, or both --latency and --accuracy');
  }
  const parameters = await readParameters(options);
  const answer = await withSelectorClient(options.client, (client) =>
    client.ask({ task, input, output, minAccuracy, size, weights }, parameters),
  );
  if (options.json) return console.log(JSON.stringify(answer));
  const { action, latencyMs, cold, reported, result } = answer;
  console.error(`${action}: ${Math.round(latencyMs)} ms${cold ? ', from cold' : ''}`);
  if (!reported) console.error('The selector did not take the report.');
  console.log(JSON.stringify(result, undefined, 2));
}

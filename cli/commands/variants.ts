import { Command } from 'commander';
import { printable } from '../../lib/printable';
import { jsonOption } from '../options';

export function variantsCommand(): Command {
  return new Command('variants')
    .description('list the models that `ask` chooses among, and what has been learned of them')
    .addOption(jsonOption())
    .addHelpText('after', "\nIt uses wsk's key, and WHISKRANK_SELECTOR_URL.")
    .action(listVariants);
}

async function listVariants({ json }: { json?: boolean }): Promise<void> {
  const { terminalTable } = await import('../print/terminal-table.js');
  const { withSelectorClient } = await import('../../selection/client/with-selector-client.js');
  const list = await withSelectorClient(undefined, (client) => client.variants());
  if (json) return console.log(JSON.stringify(list));
  const head = ['action', 'task', 'accuracy', 'confidence', 'warm ms', 'start ms', 'failing'];
  const rows = list.variants.map((variant) => [
    variant.action,
    variant.task,
    String(variant.statedAccuracy),
    variant.meanConfidence?.toFixed(3) ?? '',
    variant.meanMs?.toFixed(0) ?? '',
    variant.startMs?.toFixed(0) ?? '',
    `${Math.round(100 * variant.failureShare)} %`,
  ]);
  const none = 'No action has the annotations whiskrank-task and whiskrank-accuracy.';
  console.log(rows.length > 0 ? terminalTable({ head, rows }) : none);
  for (const { action, reason } of list.ignored) {
    console.log(printable(`${action} is left out for its ${reason}`));
  }
}

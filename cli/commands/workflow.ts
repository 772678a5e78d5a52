import { Command, Option } from 'commander';
import { MAX_DURATION_MS } from '../../lib/units';
import type { Workflow } from '../../core/workflows/workflow';
import { printNotices } from '../../adapters/process/notices';
import { integerBetween, jsonOption } from '../options';

type Forcing = { force?: boolean };

export function workflowCommand(): Command {
  const command = new Command('workflow')
    .description("declare workflows and their targets; the agent's page reports their runs")
    .addHelpText('after', '\nWHISKRANK_REDIS_URL and WHISKRANK_REDIS_PREFIX say where.');
  const forceOption = (): Option => new Option('--force', 'accept a target that seems impossible');
  command
    .command('apply')
    .description('declare a workflow, or replace the one of its name')
    .argument('<file>', 'its YAML')
    .addOption(forceOption())
    .action(async (path: string, { force = false }: Forcing) => {
      const { applyWorkflow } = await import('../../operations/workflows/declare-workflows.js');
      console.log(describe(await applyWorkflow(path, force)));
    });
  command
    .command('target')
    .description('change its target, from its next run on')
    .argument('<name>')
    .argument('<ms>', 'end to end', integerBetween(1, MAX_DURATION_MS))
    .addOption(forceOption())
    .action(async (name: string, targetMs: number, { force = false }: Forcing) => {
      const { retarget } = await import('../../operations/workflows/declare-workflows.js');
      console.log(describe(await retarget(name, targetMs, force)));
    });
  command
    .command('list')
    .description('show what is declared')
    .addOption(jsonOption())
    .action(async ({ json }: { json?: boolean }) => {
      const { listWorkflows, staleNameNotices } =
        await import('../../operations/workflows/declare-workflows.js');
      const workflows = await listWorkflows();
      printNotices({ notices: workflows.flatMap(staleNameNotices) });
      const lines = workflows.map(describe).join('\n') || 'No workflow is declared.';
      console.log(json ? JSON.stringify({ workflows }) : lines);
    });
  command
    .command('remove')
    .description('forget a workflow; its actions go on as any others')
    .argument('<name>')
    .action(async (name: string) => {
      const { removeWorkflow } = await import('../../operations/workflows/declare-workflows.js');
      await removeWorkflow(name);
      console.log(`${name} is removed.`);
    });
  return command;
}

function describe({ name, targetMs, stages }: Workflow): string {
  return `${name}: a target of ${targetMs} ms for ${stages.map((stage) => stage.name).join(', ')}`;
}

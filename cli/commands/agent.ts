import { setFlagsFromString } from 'node:v8';
import { Command } from 'commander';
import { resolvePolicy } from '../../adapters/policies/resolve-policy';
import { DEFAULT_POLICY } from '../../core/registry/policies';
import { runDaemon } from '../run-daemon';

/**
 * Without this limit, on a host with much memory, V8 lets the heap grow to several times its live
 * size before it collects garbage.
 */
const HEAP_GROWTH_PERCENT = 50;

export function agentCommand(): Command {
  return new Command('agent')
    .description("answer the controllers' placement questions")
    .addHelpText('after', '\nWHISKRANK_* variables configure it: see docs/variables.md.')
    .action(runAgent);
}

async function runAgent(): Promise<void> {
  setFlagsFromString(`--heap-growing-percent=${HEAP_GROWTH_PERCENT}`);
  // After one backlog, V8 would make every later event in the old generation, and fill that twice as fast.
  setFlagsFromString('--no-allocation-site-pretenuring');
  const { createLogger } = await import('../../adapters/process/logger.js');
  const { Agent } = await import('../../agent/agent.js');
  const { readAgentSettings } = await import('../../agent/settings.js');
  const settings = readAgentSettings(process.env);
  const policy = await resolvePolicy(settings.WHISKRANK_POLICY ?? DEFAULT_POLICY);
  // ONNX Runtime's first session is slow to create. Create one now, so that a later swap to a
  // network does not stall the agent.
  if (!policy.model) await resolvePolicy(DEFAULT_POLICY);
  const logger = createLogger('agent', settings.WHISKRANK_LOG_LEVEL);
  await runDaemon(() => Agent.start(settings, policy, logger), logger);
}

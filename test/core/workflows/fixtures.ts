import { workflowSchema } from '../../../core/workflows/workflow';
import { anAction, ScriptedCluster, someInvokers } from '../../support/cluster';

export const stage = (name, after = [], more = {}) => ({
  name,
  action: `guest/${name}`,
  after,
  ...more,
});

export function aWorkflow(stages, more = {}) {
  return workflowSchema.parse({ version: 1, name: 'flow', targetMs: 1000, stages, ...more });
}

/** A cluster on which the workflow is declared, and whose calls settle as they complete. */
export class WorkflowCluster extends ScriptedCluster {
  readonly state;

  constructor(workflow, policy, viewOptions = { lacksTimings: true }) {
    super(someInvokers(3), policy, viewOptions);
    this.workflows.declare([workflow]);
    this.state = this.workflows.states.get(workflow.name);
  }

  /** Asks where a stage's call should go, and places it there. */
  async start(name, lineage) {
    const action = anAction(`guest/${name}`);
    const callId = `${name}-${this.seq}`;
    const [{ ranked }] = await this.send('arrived', {
      callId,
      action,
      lineage,
      answerWithinMs: 50,
    });
    return this.place(ranked[0], action, { callId, lineage });
  }

  finish({ callId, invoker }, afterMs = 100) {
    this.nowMs += afterMs;
    return this.send('completed', { callId, invoker, outcome: 'ok' });
  }
}

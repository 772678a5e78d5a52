import { chargedFctMs, type CallResult, type Failure } from '../../core/episodes/call-result';
import { WORKFLOW_VERSION } from '../../core/workflows/workflow';
import {
  resourcesOf,
  type MoveKind,
  type WorkflowState,
} from '../../core/workflows/workflow-state';
import type { Workflows } from '../../core/workflows/workflows';
import { Random } from '../../lib/random';
import { workShareOf, type SimulatedWorkflow } from '../../workloads/workflow-scenario';
import type { StreamedWorkload, Arrival } from '../../workloads/workload';
import type { EventQueue } from '../engine/event-queue';
import { CallSource, type CallSetting } from './call-source';
import { actionNameOf, type SimulatedCall } from './simulated-call';
import type { ResultSink, Submit, Traffic } from './traffic';

const NAME = 'simulated';

export interface WorkflowSetting extends CallSetting {
  readonly workflow: SimulatedWorkflow;
  readonly workload: StreamedWorkload;
  readonly queue: EventQueue;
  /** The agent's, which is told the declaration and asked for each stage's width. */
  readonly workflows: Workflows;
  readonly isSameNode: (a: number, b: number) => boolean;
}

interface Run {
  readonly index: number;
  readonly arrival: Arrival;
  readonly target: SimulatedWorkflow['targets'][number];
  readonly move: MoveKind;
  /** By stage: its width once it has begun, and the invokers of its calls that have ended. */
  readonly widths: number[];
  readonly placement: number[][];
  hasColdCall: boolean;
  /** Of the first of its calls that failed. */
  failure?: Failure;
}

/** The runs of a workflow, with a driver that takes no time. Each result is of a whole run. */
export class WorkflowRuns implements Traffic {
  /** Those that are under way, and the next to begin. */
  private openRuns = 0;
  private sink!: ResultSink;
  private readonly inFlight = new Map<SimulatedCall, { run: Run; stage: number }>();
  private readonly functionIndexes: number[];
  private readonly seed: number;
  private submit!: Submit;

  constructor(private readonly setting: WorkflowSetting) {
    const { workflow, workload, random } = setting;
    this.seed = random.uniform();
    this.functionIndexes = workflow.stages.map(({ name }) =>
      workload.functions.findIndex((spec) => spec.name === name),
    );
  }

  get isOver(): boolean {
    return this.openRuns === 0;
  }

  start(submit: Submit, sink: ResultSink): void {
    const { workflow, workload, queue } = this.setting;
    this.submit = submit;
    this.sink = sink;
    const arrivals: Iterator<Arrival, undefined> = workload.arrivals[Symbol.iterator]();
    const targets = workflow.targets.flatMap((target) =>
      Array<Run['target']>(target.runs).fill(target),
    );
    let counted = 0;
    const schedule = (index: number): void => {
      const arrival = arrivals.next().value;
      if (!arrival || counted === targets.length) return;
      // The runs of a warm-up have the first target.
      const target = targets[arrival.atMs < (workload.warmUpMs ?? 0) ? 0 : counted++]!;
      this.openRuns++;
      queue.at(arrival.atMs, () => {
        schedule(index + 1);
        this.begin(index, arrival, target);
      });
    };
    schedule(0);
  }

  onAcknowledged(call: SimulatedCall, { invoker, cold, failure }: CallResult): void {
    const { run, stage } = this.inFlight.get(call)!;
    this.inFlight.delete(call);
    run.placement[stage]!.push(invoker);
    run.hasColdCall ||= cold;
    run.failure ??= failure;
    this.advance(run);
  }

  private get state(): WorkflowState {
    return this.setting.workflows.states.get(NAME)!;
  }

  private begin(index: number, arrival: Arrival, target: Run['target']): void {
    const { workflow, workload, workflows, packageName } = this.setting;
    const stages = workflow.stages.map((stage, at) => {
      const action = actionNameOf(workload.functions[this.functionIndexes[at]!]!, packageName);
      return { ...stage, action };
    });
    workflows.declare([
      { version: WORKFLOW_VERSION, name: NAME, targetMs: target.targetMs, stages },
    ]);
    const move = this.state.lastMove;
    const placement = stages.map(() => []);
    this.advance({ index, arrival, target, move, widths: [], placement, hasColdCall: false });
  }

  private advance(run: Run): void {
    const { stages } = this.setting.workflow;
    const done = stages.filter((_, at) => run.placement[at]!.length === run.widths[at]);
    if (done.length === stages.length) return this.finish(run);
    stages.forEach(({ after }, stage) => {
      const isReady = after.every((name) => done.some((earlier) => earlier.name === name));
      if (isReady && run.widths[stage] === undefined) this.fanOut(run, stage);
    });
  }

  private fanOut(run: Run, stage: number): void {
    const { workflow, workload, packageName, invokers, queue, isSameNode } = this.setting;
    const spec = workflow.stages[stage]!;
    const width = (run.widths[stage] = this.state.replicasOf(stage));
    const arrival = { atMs: queue.nowMs, functionIndex: this.functionIndexes[stage]! };
    // Each run and stage has a seed of its own, so that its times are the same under every policy.
    const calls = new CallSource(
      { functions: workload.functions, arrivals: Array<typeof arrival>(width).fill(arrival) },
      { packageName, invokers, random: new Random(this.seed, run.index, stage) },
    );
    const inputs = workflow.stages.flatMap(({ name }, at) =>
      spec.after.includes(name) ? run.placement[at]! : [],
    );
    const share = workShareOf(spec, run.arrival.runFactor!) / width;
    for (let drawn; (drawn = calls.next());) {
      const call: SimulatedCall = {
        ...drawn,
        callId: `${run.index}.${stage}.${drawn.callId}`,
        runMs: drawn.runMs * share,
        warmRunMs: drawn.warmRunMs * share,
        lineage: { cause: String(run.index), transaction: String(run.index) },
        transferMsTo: (id) =>
          inputs.length === 0 || inputs.some((input) => isSameNode(input, id))
            ? 0
            : spec.transferMs,
      };
      this.inFlight.set(call, { run, stage });
      queue.after(0, () => this.submit(call));
    }
  }

  private finish({ index, arrival, target, move, placement, hasColdCall, failure }: Run): void {
    const { queue } = this.setting;
    const arrivedMs = arrival.atMs;
    const elapsedMs = queue.nowMs - arrivedMs;
    this.openRuns--;
    this.sink({
      ...{ callId: String(index), functionName: target.name, arrivedMs },
      ...{ heldMs: 0, initMs: 0, causedDelayMs: 0, cold: hasColdCall },
      fctMs: failure ? chargedFctMs(elapsedMs, target.targetMs) : elapsedMs,
      failure,
      invoker: placement[0]![0]!,
      deadlineMs: target.targetMs,
      run: { ...resourcesOf(placement), move },
    });
  }
}

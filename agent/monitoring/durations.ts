import type { PlaceCommand } from '../../core/scheduling/commands';
import type { PolicyDefinition } from '../../core/policies/policy';
import {
  addedDelayMsOf,
  completionMsOf,
  failureOf,
  type TrackedCall,
} from '../../core/view/tracked-call';
import type { AgentListener } from '../listener';
import { DurationHistogram } from './duration-histogram';
import { Timeline } from './timeline';

/** Times calls, for Prometheus and for the page. */
export class Durations implements AgentListener {
  readonly histograms = {
    decision: new DurationHistogram(
      'whiskrank_decision_seconds',
      'Time from reading an event until the ranking that it led to.',
      [0.000025, 0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1],
    ),
    wait: new DurationHistogram(
      'whiskrank_plugin_wait_seconds',
      'Time that a call spent in the plugin, any hold included.',
      [0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10],
    ),
    completion: new DurationHistogram(
      'whiskrank_completion_seconds',
      "Time from the plugin's receipt of a call until its acknowledgement.",
      [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60, 300],
    ),
    delay: new DurationHistogram(
      'whiskrank_added_delay_seconds',
      "A call's completion time less its run, if it had a timing record and did not fail.",
      [0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30, 60],
    ),
  };
  readonly timelines = {
    decision: new Timeline(),
    waitForAgent: new Timeline(),
    waitForFallback: new Timeline(),
    completion: new Timeline(),
    delay: new Timeline(),
  };

  onDecision({ request }: PlaceCommand, _policy: PolicyDefinition, decisionMs: number): void {
    this.histograms.decision.add(decisionMs);
    this.timelines.decision.add(request.nowMs, decisionMs);
  }

  onPlaced({ fallback, placedAtMs, waitedMs }: Readonly<TrackedCall>): void {
    const { waitForAgent, waitForFallback } = this.timelines;
    this.histograms.wait.add(waitedMs);
    (fallback === null ? waitForAgent : waitForFallback).add(placedAtMs, waitedMs);
  }

  onSettled(call: Readonly<TrackedCall>): void {
    const completionMs = completionMsOf(call);
    this.histograms.completion.add(completionMs);
    this.timelines.completion.add(call.completedAtMs!, completionMs);
    const delayMs = addedDelayMsOf(call);
    if (delayMs === undefined || failureOf(call)) return;
    this.histograms.delay.add(delayMs);
    this.timelines.delay.add(call.completedAtMs!, delayMs);
  }
}

import { createHash } from 'node:crypto';
import { setImmediate as giveWay } from 'node:timers/promises';
import { Markup, markup } from '../../../lib/markup';
import { ClusterTotals } from '../../monitoring/cluster-totals';
import type { Monitor } from '../../monitoring/monitor';
import { summaryOf, type AgentState } from '../../status';
import { actionsOf } from './actions';
import { explanationOf, recentActivations } from './activations';
import { causeChart } from './cause-chart';
import { chart } from './chart';
import { containersOf } from './containers';
import { deadlinesOf } from './deadlines';
import { experimentOf } from './experiment';
import { figuresOf } from './figures';
import { headerOf, noticesOf } from './header';
import { invokersOf } from './invokers';
import { SCRIPT } from './script';
import { STYLE } from './style';
import { workflowsOf } from './workflows';

const hashOf = (text: string): string =>
  `'sha256-${createHash('sha256').update(text).digest('base64')}'`;

export const CONTENT_SECURITY_POLICY = [
  "default-src 'none'",
  `script-src ${hashOf(SCRIPT)}`,
  `style-src ${hashOf(STYLE)}`,
  "connect-src 'self'",
  'img-src data:',
  "form-action 'self'",
  "base-uri 'none'",
  "frame-ancestors 'none'",
].join('; ');

/**
 * The whole page as of now, with `callId` explained unless it is empty. The script fetches it
 * again and again, and takes over the parts marked `data-live`. Every address in it is relative.
 */
export async function renderPage(
  state: AgentState,
  monitor: Monitor,
  callId: string,
): Promise<string> {
  const experiment = await experimentOf(state.experiment.look());
  const totals = await ClusterTotals.of(state);
  const invokers = invokersOf(state.dispatcher.view, totals, state.nowMs());
  const worstActions = await monitor.actions.worst();
  // Lets waiting calls be answered.
  await giveWay();
  const nowMs = state.nowMs();
  const { recentCalls, durations, turnover } = monitor;
  const summary = summaryOf(state);
  return markup`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>WhiskRank</title>
<link rel="icon" href="data:,">
<style>${new Markup(STYLE)}</style>
</head>
<body>
<p id="lost" role="alert" hidden></p>
<main>
<header id="header" data-live>${headerOf(summary, state.rollout)}</header>
<div id="notices" data-live>${noticesOf(summary, state.rollout)}</div>
<dl id="figures" data-live>${figuresOf(state, monitor, totals)}</dl>
<div id="charts" data-live>
${chart('Added delay', durations.timelines.delay.read(nowMs))}
${chart('Completion time', durations.timelines.completion.read(nowMs))}
${chart('Decision time', durations.timelines.decision.read(nowMs))}
${causeChart('Cold starts a minute', turnover.coldStarts, nowMs)}
${causeChart('Containers lost a minute', turnover.losses, nowMs)}
</div>
<section id="actions" data-live>${actionsOf(worstActions)}</section>
<section id="invokers" data-live>${invokers}</section>
<section id="containers" data-live>${containersOf(state, monitor.containers)}</section>
<section id="deadlines" data-live>${deadlinesOf(monitor.compliance)}</section>
<section id="workflows" data-live>${workflowsOf(state.dispatcher.workflows)}</section>
<section id="experiment" data-live>${experiment}</section>
<div class="columns">
<section id="recent" data-live>${recentActivations(recentCalls, callId)}</section>
<section id="why">
<h2>Why did it go there?</h2>
<form>
<input name="activation" value="${callId}" aria-label="Activation id" placeholder="Paste an activation id" autocomplete="off" spellcheck="false">
<button>Explain</button>
</form>
<div id="explanation" data-live>${explanationOf(recentCalls, callId)}</div>
</section>
</div>
</main>
<script>${new Markup(SCRIPT)}</script>
</body>
</html>`.text;
}

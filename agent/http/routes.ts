import { unescape } from 'node:querystring';
import { jsonInTurns } from '../json-in-turns';
import { ACTIVATION_VERSION } from '../monitoring/activation';
import { statusOf } from '../monitoring/agent-status';
import { containerStatusOf } from '../monitoring/container-status';
import { explain } from '../monitoring/explanation';
import { METRICS_CONTENT_TYPE, metricsOf } from '../monitoring/metrics';
import type { Monitor } from '../monitoring/monitor';
import { CALLS_KEPT } from '../monitoring/recent-calls';
import { workflowStatusOf } from '../monitoring/workflow-status';
import type { AgentState } from '../status';
import { renderPage } from './page/page';

const ACTIVATIONS = '/activations/';
const CONTAINERS = /^\/containers(?:\/(\d{1,5}))?$/;
const WORKFLOWS = '/workflows/';

export interface Reply {
  readonly code: number;
  readonly type: string;
  readonly body: string | Buffer;
}

export function jsonReply(code: number, body: object): Reply {
  return { code, type: 'application/json', body: JSON.stringify(body) };
}

export async function route(
  state: AgentState,
  monitor: Monitor,
  method: string,
  url: string,
): Promise<Reply> {
  if (method !== 'GET' && method !== 'HEAD') return jsonReply(405, { error: 'only GET is served' });
  const path = url.split('?')[0]!;
  if (path.startsWith(ACTIVATIONS)) {
    return activationReply(monitor, unescape(path.slice(ACTIVATIONS.length)));
  }
  if (path.startsWith(WORKFLOWS)) {
    const workflow = state.dispatcher.workflows.states.get(path.slice(WORKFLOWS.length));
    return workflow
      ? jsonReply(200, workflowStatusOf(workflow))
      : jsonReply(404, { error: 'no workflow of that name is declared' });
  }
  const ofContainers = CONTAINERS.exec(path);
  if (ofContainers) {
    const id = ofContainers[1] === undefined ? undefined : Number(ofContainers[1]);
    const status = containerStatusOf(state.dispatcher.view, monitor.containers, id, state.nowMs());
    return status ? jsonReply(200, status) : jsonReply(404, { error: 'no invoker has that id' });
  }
  switch (path) {
    case '/': {
      const callId = new URLSearchParams(url.slice(path.length)).get('activation')?.trim() ?? '';
      const body = await renderPage(state, monitor, callId);
      return { code: 200, type: 'text/html; charset=utf-8', body };
    }
    case '/health':
      return jsonReply(200, { alive: true });
    case '/ready':
      return jsonReply(state.ready ? 200 : 503, { ready: state.ready });
    case '/status': {
      const body = await jsonInTurns(await statusOf(state, monitor));
      return { code: 200, type: 'application/json', body };
    }
    case '/metrics':
      return { code: 200, type: METRICS_CONTENT_TYPE, body: await metricsOf(state, monitor) };
    default:
      return jsonReply(404, {
        error:
          'the routes are /, /activations/ID, /containers, /containers/INVOKER, /health, /metrics, /ready, /status and /workflows/NAME',
      });
  }
}

function activationReply({ recentCalls }: Monitor, callId: string): Reply {
  const activation = recentCalls.find(callId);
  return activation
    ? jsonReply(200, { v: ACTIVATION_VERSION, explanation: explain(activation), ...activation })
    : jsonReply(404, { error: `not among this agent's last ${CALLS_KEPT} activations` });
}

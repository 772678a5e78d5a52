import type { Dispatcher } from '../dispatcher';
import type { AgentListener } from '../listener';
import { ActionFigures } from './action-figures';
import { Compliance } from './compliance';
import { ContainerHistory } from './container-history';
import { ContainerTurnover } from './container-turnover';
import { Durations } from './durations';
import { RecentCalls } from './recent-calls';

/** What is recorded only to be shown. */
export class Monitor {
  readonly durations = new Durations();
  readonly recentCalls = new RecentCalls();
  readonly compliance = new Compliance();
  readonly containers = new ContainerHistory();
  readonly turnover: ContainerTurnover;
  readonly actions: ActionFigures;
  /** For the dispatcher to tell. */
  readonly listeners: readonly AgentListener[];

  constructor(dispatcher: Pick<Dispatcher, 'view' | 'isActive'>, nowMs: () => number) {
    const { view } = dispatcher;
    this.turnover = new ContainerTurnover(view, () => dispatcher.isActive, nowMs);
    this.actions = new ActionFigures(this.turnover, nowMs);
    this.listeners = [this.durations, this.recentCalls, this.compliance, this.actions];
    view.addObserver(this.containers);
    view.addObserver(this.turnover);
  }
}

import type { AgentListener } from '../listener';
import { Compliance } from './compliance';
import { ContainerHistory } from './container-history';
import { Durations } from './durations';
import { RecentCalls } from './recent-calls';

/** What is recorded only to be shown. */
export class Monitor {
  readonly durations = new Durations();
  readonly recentCalls = new RecentCalls();
  readonly compliance = new Compliance();
  readonly containers = new ContainerHistory();
  readonly listeners: readonly AgentListener[] = [
    this.durations,
    this.recentCalls,
    this.compliance,
  ];
}

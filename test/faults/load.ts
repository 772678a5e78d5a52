import { OpenWhiskApi, type InvokeAnswer } from '../../adapters/openwhisk/api';
import { ACTION_MEMORY_MB, type ActionName, type Target } from './target';

const SHORT_CALL_MS = 20;
/** Beyond this many open requests the steady load skips its turn. */
const MAX_OPEN_CALLS = 100;
const MAX_CALLS = 50_000;

export interface Call {
  /** Goes along as a parameter, so that a call can be traced even if it gets no reply. */
  readonly serial: number;
  readonly sentAtMs: number;
  repliedAtMs?: number;
  reply?: InvokeAnswer;
  callId?: string;
}

/** Non-blocking calls at a steady rate, whatever becomes of the earlier ones. */
export class Load {
  readonly calls: Call[] = [];
  private readonly api: OpenWhiskApi;
  private readonly open = new Set<Promise<void>>();
  private timer: NodeJS.Timeout | undefined;

  constructor(private readonly target: Target) {
    this.api = new OpenWhiskApi(target.api);
  }

  start(): void {
    this.timer ??= setInterval(() => {
      if (this.open.size < MAX_OPEN_CALLS && this.calls.length < MAX_CALLS) this.send('short');
    }, 1000 / this.target.callsPerSecond);
  }

  /** Returns when every call has its reply, or has given up on one. */
  async stop(): Promise<void> {
    clearInterval(this.timer);
    this.timer = undefined;
    await Promise.all(this.open);
  }

  send(action: ActionName): Call {
    const call: Call = { serial: this.calls.length, sentAtMs: performance.now() };
    const runMs = action === 'long' ? this.target.longCallMs : SHORT_CALL_MS;
    const parameters = { serial: call.serial, runMs, memoryMb: ACTION_MEMORY_MB[action] };
    const replied = this.api.invoke(action, parameters).then((reply) => {
      Object.assign(call, { reply, repliedAtMs: performance.now() });
      if (reply.kind === 'accepted') call.callId = reply.activationId;
      this.open.delete(replied);
    });
    this.calls.push(call);
    this.open.add(replied);
    return call;
  }

  sentSince(fromMs: number): Call[] {
    return this.calls.filter(({ sentAtMs }) => sentAtMs >= fromMs);
  }
}

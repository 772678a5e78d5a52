export const DEFAULT_REDIS_PREFIX = 'whiskrank';

/** The one field of an entry in the event stream. */
export const STREAM_FIELD = 'json';

export interface RedisKeys {
  readonly eventStream: string;
  readonly sampleChannel: string;
  readonly trialChannel: string;
  readonly checkpoint: string;
  readonly lease: string;
  readonly swap: string;
  readonly previousSwap: string;
  readonly beforeTrial: string;
  readonly trialLock: string;
  readonly rollout: string;
  readonly drains: string;
  readonly experiment: string;
  readonly workflows: string;
  readonly agents: string;
  readonly controllers: string;
  readonly keeper: string;
  answerChannel(controller: string): string;
  commandChannel(invoker: number): string;
  variantFigures(namespace: string): string;
}

export function redisKeys(prefix: string): RedisKeys {
  return {
    eventStream: `${prefix}:events`,
    sampleChannel: `${prefix}:samples`,
    trialChannel: `${prefix}:trial`,
    checkpoint: `${prefix}:checkpoint`,
    lease: `${prefix}:lease`,
    swap: `${prefix}:swap`,
    previousSwap: `${prefix}:previous-swap`,
    beforeTrial: `${prefix}:before-trial`,
    trialLock: `${prefix}:trial-lock`,
    rollout: `${prefix}:rollout`,
    drains: `${prefix}:drains`,
    experiment: `${prefix}:experiment`,
    workflows: `${prefix}:workflows`,
    agents: `${prefix}:agents`,
    controllers: `${prefix}:controllers`,
    keeper: `${prefix}:keeper`,
    commandChannel: (invoker) => `${prefix}:commands:${invoker}`,
    answerChannel: (controller) => `${prefix}:answers:${controller}`,
    variantFigures: (namespace) => `${prefix}:variants:${namespace}`,
  };
}

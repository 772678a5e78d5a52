export const DEFAULT_REDIS_PREFIX = 'whiskrank';

/** The one field of an entry in the event stream. */
export const STREAM_FIELD = 'json';

export interface RedisKeys {
  readonly eventStream: string;
  readonly sampleChannel: string;
  readonly checkpoint: string;
  answerChannel(controller: string): string;
}

export function redisKeys(prefix: string): RedisKeys {
  return {
    eventStream: `${prefix}:events`,
    sampleChannel: `${prefix}:samples`,
    checkpoint: `${prefix}:checkpoint`,
    answerChannel: (controller) => `${prefix}:answers:${controller}`,
  };
}

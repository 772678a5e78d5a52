import { Redis } from 'ioredis';
import { pino } from 'pino';
import { SelectorClient } from '../../../selection/client/client';
import { SelectorService } from '../../../selection/service/selector-service';
import { readSelectorSettings } from '../../../selection/service/settings';
import {
  aModel,
  keyOf,
  startModelController,
} from '../../../benchmarks/support/servers/model-controller';
import { startRedis } from '../../support/servers/redis';

export const QUICK = { task: 'classify', weights: { latency: 1 } };
export const ACCURATE = { task: 'classify', weights: { accuracy: 1 } };

/** A selector on a real Redis, made anew for each test. */
export function useStack() {
  const stack = {
    namespaces: undefined,
    controller: undefined,
    redisServer: undefined,
    redis: undefined,
    service: undefined,
    log: '',
    get url() {
      return `http://127.0.0.1:${stack.service.port}`;
    },
    async restart(variables = {}) {
      await stack.service?.stop();
      const settings = readSelectorSettings({
        WHISKRANK_REDIS_URL: stack.redisServer.url,
        WHISKRANK_OPENWHISK_URL: stack.controller.url,
        WHISKRANK_SELECTOR_PORT: '0',
        ...variables,
      });
      const logger = pino({ level: 'trace' }, { write: (line) => (stack.log += line) });
      stack.service = await SelectorService.start(settings, logger);
    },
    client(namespace = 'guest', options = {}) {
      const urls = { selectorUrl: stack.url, openWhiskUrl: stack.controller.url };
      return new SelectorClient({ ...urls, auth: keyOf(namespace), ...options });
    },
    /** Selects and reports, with small four times as quick as large. Gives the last choice. */
    async teach(count, wish) {
      let action;
      for (let call = 0; call < count; call++) {
        const selected = await stack.client().select(wish);
        action = selected.action;
        const runMs = action.endsWith('small') ? 50 : 200;
        const { selectionId } = selected;
        await stack.client().report({ selectionId, latencyMs: runMs + 5, runMs, cold: false });
      }
      return action;
    },
    async status() {
      return (await fetch(`${stack.url}/status`)).json();
    },
  };
  beforeEach(async () => {
    stack.namespaces = {
      guest: { 'models/large': aModel(0.9), small: aModel(0.6) },
      other: { theirs: aModel(0.5) },
    };
    stack.controller = await startModelController(stack.namespaces);
    stack.redisServer = await startRedis();
    stack.redis = new Redis(stack.redisServer.url).on('error', () => {});
    stack.service = undefined;
    await stack.restart();
  });
  afterEach(async () => {
    stack.redis.disconnect();
    await stack.service.stop();
    await Promise.all([stack.controller.stop(), stack.redisServer.stop()]);
  });
  return stack;
}

import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { TopicFollower } from '../adapters/kafka';
import type { Logger } from '../adapters/logger';
import { connectRedis, subscribe, type Redis } from '../adapters/redis';
import { RedisClock } from '../adapters/redis-clock';
import { messageOf } from '../core/input-error';
import type { PolicyDefinition } from '../core/policies/policy';
import type { AgentMessage } from '../core/protocol/controller-messages';
import { redisKeys, type RedisKeys } from '../core/protocol/redis-keys';
import { AgentCounters } from './counters';
import { Dispatcher } from './dispatcher';
import type { AgentSettings } from './settings';
import { serveStatus } from './status-server';
import { StreamLoop } from './stream-loop';
import { TrajectoryLog } from './trajectory-log';
import { warmUp } from './warm-up';

/** The daemon. It starts and keeps running whether or not Redis and Kafka can be reached. */
export class Agent {
  private readonly stopping = new AbortController();
  private readonly keys: RedisKeys;
  private readonly counters: AgentCounters;
  private readonly trajectories: TrajectoryLog | undefined;
  private readonly reader: Redis;
  private readonly writer: Redis;
  private readonly clock: RedisClock;
  private readonly dispatcher: Dispatcher;
  private readonly loop: StreamLoop;
  private readonly kafka: TopicFollower | undefined;
  private readonly unsubscribe: () => void;
  private readonly running: Promise<void>;
  private readonly followingKafka: Promise<void> | undefined;
  private server: Server | undefined;

  static async start(
    settings: AgentSettings,
    policy: PolicyDefinition,
    logger: Logger,
  ): Promise<Agent> {
    await warmUp(policy, logger);
    const agent = new Agent(settings, policy, logger);
    const { WHISKRANK_HTTP_HOST: host, WHISKRANK_HTTP_PORT: port } = settings;
    agent.server = await serveStatus(agent, host, port).catch(async (error: unknown) => {
      await agent.stop();
      throw error;
    });
    const { name, model } = policy;
    logger.info({ policy: name, model: model?.sha256, host, port: agent.httpPort }, 'started');
    return agent;
  }

  private constructor(
    settings: AgentSettings,
    private readonly policy: PolicyDefinition,
    logger: Logger,
  ) {
    const keys = (this.keys = redisKeys(settings.WHISKRANK_REDIS_PREFIX));
    const counters = (this.counters = new AgentCounters(logger));
    const directory = settings.WHISKRANK_TRAJECTORY_DIR;
    const trajectories = (this.trajectories = directory
      ? new TrajectoryLog(directory, settings.WHISKRANK_TRAJECTORY_MAX_MB, counters.dropped)
      : undefined);

    const connect = (role: string): Redis =>
      connectRedis(settings.WHISKRANK_REDIS_URL, logger.child({ connection: role }));
    const reader = (this.reader = connect('events'));
    const writer = (this.writer = connect('answers'));
    const clock = (this.clock = new RedisClock(writer));
    const dispatcher = (this.dispatcher = new Dispatcher({
      policy,
      counters,
      trajectories,
      logger,
      nowMs: () => clock.nowMs(),
      send: (controller, message) => this.send(controller, message),
    }));
    this.loop = new StreamLoop({ reader, writer, keys, clock, dispatcher, counters, logger });

    const { signal } = this.stopping;
    const brokers = settings.WHISKRANK_KAFKA_BROKERS;
    this.kafka = brokers && new TopicFollower(brokers, settings.WHISKRANK_KAFKA_TOPIC, logger);
    this.followingKafka = this.kafka?.run((text) => dispatcher.onUserEvent(text), signal);
    this.unsubscribe = subscribe(connect('samples'), keys.sampleChannel, (text) =>
      dispatcher.onSample(text),
    );
    this.running = this.loop.run(signal);
  }

  get ready(): boolean {
    return this.loop.ready;
  }

  get httpPort(): number {
    return (this.server!.address() as AddressInfo).port;
  }

  status(): object {
    const { view } = this.dispatcher;
    const nowMs = this.clock.nowMs();
    return {
      ready: this.ready,
      policy: this.policy.name,
      model: this.policy.model?.sha256 ?? null,
      kafka: this.kafka ? (this.kafka.connected ? 'connected' : 'unreachable') : 'off',
      heldCalls: this.dispatcher.heldCalls,
      counters: { ...this.counters, ...view.counters },
      invokers: (view.invokers.lists().at(-1)?.invokers ?? []).map(({ id, status, memoryMb }) => {
        const invoker = view.invokers.get(id);
        const { callsInFlight, unreservedMb, sampledAtMs } = invoker;
        const idleContainers = invoker.idleContainers.length;
        const sampleAgeMs = sampledAtMs === undefined ? null : Math.round(nowMs - sampledAtMs);
        return { id, status, memoryMb, unreservedMb, callsInFlight, idleContainers, sampleAgeMs };
      }),
    };
  }

  /** Saves a checkpoint and flushes the trajectory log. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.server?.close().closeAllConnections();
    this.unsubscribe();
    await this.running;
    this.reader.disconnect();
    this.writer.disconnect();
    await this.trajectories?.close();
    await this.followingKafka;
  }

  private send(controller: string, message: AgentMessage): void {
    this.writer
      .publish(this.keys.answerChannel(controller), JSON.stringify(message))
      .catch((error) => this.counters.dropped.add('unsent-answer', messageOf(error)));
  }
}

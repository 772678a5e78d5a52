import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { readJsonFile } from '../adapters/files/json-file';
import { topicFollower, type TopicFollower } from '../adapters/kafka/kafka';
import { resolveKeeper } from '../adapters/policies/resolve-policy';
import type { Logger } from '../adapters/process/logger';
import {
  connectRedis,
  subscribe,
  type Redis,
  type RedisConnection,
  type Subscription,
} from '../adapters/redis/redis';
import { steadyNowMs, type RedisClock } from '../adapters/redis/clock';
import { SteadyStream } from '../adapters/redis/steady-stream';
import { InputError, messageOf } from '../lib/input-error';
import type { KeeperDefinition } from '../core/containers/keeper';
import type { PolicyDefinition } from '../core/policies/policy';
import { isStemCell, type PoolCommand } from '../core/protocol/containers';
import { PROTOCOL_VERSION, type AgentMessage } from '../core/protocol/controller-messages';
import { redisKeys, type RedisKeys } from '../core/protocol/redis-keys';
import {
  MAX_PROFILES_MB,
  startFromProfiles,
  startingProfilesSchema,
} from '../core/view/starting-profiles';
import { Coordinator } from './coordinator';
import { AgentCounters } from './counters';
import { Dispatcher } from './dispatcher';
import { ExperimentTally } from './experiment-tally';
import { ExperimentWatch } from './experiment-watch';
import { serveHttp } from './http/server';
import { KeeperWatch, leaseNameOf } from './keeper-watch';
import type { AgentListener } from './listener';
import { Monitor } from './monitoring/monitor';
import type { AgentSettings } from './settings';
import { reportOf, type AgentState } from './status';
import { StreamLoop } from './stream-loop';
import { TrajectoryLog } from './trajectory-log';
import { TrialFeed } from './trial-feed';
import { tryOut } from './try-out';
import { ViewHealth } from './view-health';

/** The daemon. It starts and keeps running whether or not Redis and Kafka can be reached. */
export class Agent implements AgentState {
  readonly counters: AgentCounters;
  readonly dispatcher: Dispatcher;
  readonly viewHealth: ViewHealth;
  readonly keeper: KeeperWatch;
  readonly experiment: ExperimentWatch;
  private readonly stopping = new AbortController();
  private readonly monitor: Monitor;
  private readonly keys: RedisKeys;
  private readonly trajectories: TrajectoryLog | undefined;
  private readonly tally: ExperimentTally;
  private readonly reader: Redis;
  private readonly writer: RedisConnection;
  /** The connection for every command that must not delay an answer. */
  private readonly control: Redis;
  private readonly clock: RedisClock;
  private readonly loop: StreamLoop;
  private readonly coordinator: Coordinator;
  private readonly kafka: TopicFollower | undefined;
  private readonly samples: Subscription;
  private readonly running: Promise<unknown>;
  private readonly followingKafka: Promise<void> | undefined;
  private server: Server | undefined;

  static async start(
    settings: AgentSettings,
    policy: PolicyDefinition,
    logger: Logger,
  ): Promise<Agent> {
    // A wrong name must stop the agent before it has connections to close.
    const keeper = await resolveKeeper(settings.WHISKRANK_CONTAINERS);
    await tryOut(policy).catch((error: unknown) => {
      throw new InputError(`cannot use ${policy.name}: ${messageOf(error)}`);
    });
    const path = settings.WHISKRANK_PROFILES;
    const profiles = path && (await readJsonFile(startingProfilesSchema, path, MAX_PROFILES_MB));
    const agent = new Agent(settings, policy, keeper, logger);
    // This runs before Redis can answer, so a checkpoint's figures for a function replace the
    // profile's.
    if (profiles) startFromProfiles(agent.dispatcher.view, profiles);
    const { WHISKRANK_HTTP_HOST: host } = settings;
    agent.server = await serveHttp(agent, agent.monitor, settings).catch(async (error: unknown) => {
      await agent.stop();
      throw error;
    });
    const { name, model } = policy;
    logger.info({ policy: name, model: model?.sha256, host, port: agent.httpPort }, 'started');
    return agent;
  }

  private constructor(
    settings: AgentSettings,
    policy: PolicyDefinition,
    keeper: KeeperDefinition | undefined,
    logger: Logger,
  ) {
    const keys = (this.keys = redisKeys(settings.WHISKRANK_REDIS_PREFIX));
    const counters = (this.counters = new AgentCounters(logger));
    this.viewHealth = new ViewHealth(() => dispatcher.view, logger);
    const listeners: AgentListener[] = [this.viewHealth];
    const { WHISKRANK_TRAJECTORY_DIR: directory, WHISKRANK_TRAJECTORY_MAX_MB: maxMb } = settings;
    if (directory) {
      listeners.push((this.trajectories = new TrajectoryLog(directory, maxMb, counters.dropped)));
    }
    this.kafka = topicFollower(settings, logger);

    const connect = (role: string): RedisConnection =>
      connectRedis(settings, logger.child({ connection: role }));
    const reader = (this.reader = connect('events'));
    const control = (this.control = connect('control'));
    this.writer = connect('answers');
    const stream = new SteadyStream(reader, keys.eventStream);
    this.clock = stream.clock;
    this.tally = new ExperimentTally(control, keys.experiment, counters.dropped, this.clock);
    listeners.push(this.tally);
    this.experiment = new ExperimentWatch(control, keys.experiment, this.clock);
    listeners.push(
      new TrialFeed(
        () => dispatcher.trial !== undefined,
        (line) => this.publish(control, keys.trialChannel, line, 'unsent-trial-record'),
      ),
    );
    const dispatcher: Dispatcher = (this.dispatcher = new Dispatcher({
      policy,
      guardRatio: settings.WHISKRANK_GUARD_RATIO,
      exploration: settings.WHISKRANK_EXPLORATION,
      standingMs: settings.WHISKRANK_STANDING_MS,
      lacksTimings: !this.kafka,
      counters,
      listeners,
      logger,
      nowMs: steadyNowMs,
      send: (controller, message) => this.send(controller, message),
      command: (invokerId, command) => this.command(invokerId, command),
    }));
    this.monitor = new Monitor(dispatcher, steadyNowMs);
    listeners.push(...this.monitor.listeners);
    this.keeper = new KeeperWatch({
      ...{ redis: control, keys, dispatcher, logger },
      configured: keeper && { ...keeper, name: leaseNameOf(keeper.name) },
      redisNowMs: () => this.clock.nowMs(),
    });
    const shared = { keys, dispatcher, counters, logger };
    this.loop = new StreamLoop({ ...shared, reader, writer: this.writer, control, stream });
    this.coordinator = new Coordinator({
      ...shared,
      redis: control,
      keeper: this.keeper,
      isCaughtUp: () => this.loop.ready,
      report: () => reportOf(this, () => this.clock.nowMs()),
    });

    const { signal } = this.stopping;
    this.followingKafka = this.kafka?.run((text) => dispatcher.onUserEvent(text), signal);
    const samplesLogger = logger.child({ connection: 'samples' });
    this.samples = subscribe(settings, samplesLogger, keys.sampleChannel, (text) =>
      dispatcher.onSample(text),
    );
    this.running = Promise.all([this.loop.run(signal), this.coordinator.run(signal)]);
  }

  get ready(): boolean {
    return this.loop.ready && this.coordinator.ready;
  }

  get kafkaState(): AgentState['kafkaState'] {
    return this.kafka ? (this.kafka.connected ? 'connected' : 'unreachable') : 'off';
  }

  get swaps(): AgentState['swaps'] {
    return this.coordinator.swaps;
  }

  get isPrefixShared(): boolean {
    return this.coordinator.rivals.isPrefixShared;
  }

  get rollout(): AgentState['rollout'] {
    return this.coordinator.rollout;
  }

  get httpPort(): number {
    return (this.server!.address() as AddressInfo).port;
  }

  nowMs(): number {
    return steadyNowMs();
  }

  /** Saves a checkpoint, hands over to a standby and flushes the trajectory log. */
  async stop(): Promise<void> {
    this.stopping.abort();
    this.server?.close().closeAllConnections();
    this.samples.stop();
    await this.running;
    await this.coordinator.resign();
    await this.tally.flush();
    for (const connection of [this.reader, this.writer, this.control]) connection.disconnect();
    await this.trajectories?.close();
    await this.followingKafka;
  }

  private send(controller: string, message: AgentMessage): void {
    const channel = this.keys.answerChannel(controller);
    this.publish(this.writer, channel, JSON.stringify(message), 'unsent-answer');
  }

  /** An action's container needs its caller's key, so that command goes by way of a controller. */
  private command(invoker: number, command: PoolCommand): void {
    const v = PROTOCOL_VERSION;
    const epoch = this.dispatcher.view.invokers.get(invoker).reported?.epoch;
    const atMs = Math.round(this.clock.nowMs());
    const text = JSON.stringify({ v, epoch, atMs, ...command }, withoutInfinity);
    if (command.type !== 'prepare' || isStemCell(command.action)) {
      return this.publish(this.writer, this.keys.commandChannel(invoker), text, 'unsent-command');
    }
    const { name, revision, caller } = command.action;
    const action = { name, revision, caller };
    this.send(command.controller, { v, type: 'prepare', invoker, action, command: text });
  }

  private publish(redis: Redis, channel: string, text: string, failure: string): void {
    redis
      .publish(channel, text)
      .catch((error) => this.counters.dropped.add(failure, messageOf(error)));
  }
}

function withoutInfinity(_key: string, value: unknown): unknown {
  return value === Infinity || value === -Infinity ? Math.sign(value) * Number.MAX_VALUE : value;
}

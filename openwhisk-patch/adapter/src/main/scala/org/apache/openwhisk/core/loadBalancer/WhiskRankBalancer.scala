package org.apache.openwhisk.core.loadBalancer

import scala.collection.concurrent.TrieMap
import scala.concurrent.{Future, Promise}

import org.apache.openwhisk.common.{Logging, TransactionId}
import org.apache.openwhisk.core.WhiskConfig
import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.entity._
import org.apache.openwhisk.core.loadBalancer.WhiskRankEra.ActorSystem
import whiskrank.bridge.{Action, Bridge, Decision, InvalidSettingsException, Outcome, Settings}

/**
 * Places each call where the agent says, and otherwise as the stock balancer does. Both routes use
 * the superclass's slots, counters and timers.
 *
 * Acknowledgements can arrive while the superclass is still being constructed. Scala sets
 * constructor parameters before that and fields after it, so `processCompletion` may use `bridge`
 * and no field.
 */
class WhiskRankBalancer private (
  config: WhiskConfig,
  controller: ControllerInstanceId,
  feeds: FeedFactory,
  pools: InvokerPoolFactory,
  bridge: Bridge
)(implicit system: ActorSystem, logging: Logging)
    extends ShardingContainerPoolBalancer(config, controller, feeds, pools) {

  private type Published = Future[Future[Either[ActivationId, WhiskActivation]]]

  /** Carries a decision through the stock `publish` to `setupActivation`. */
  private val beingPlaced = TrieMap.empty[ActivationId, Decision]

  override def publish(action: ExecutableWhiskActionMetaData, msg: ActivationMessage)(implicit
    transid: TransactionId
  ): Published = {
    val decided = Promise[Decision]()
    bridge
      .decide(msg.activationId.asString, () => describe(action, msg), id => isUsable(action, id))
      .thenAccept(decision => decided.success(decision))
    // The continuation runs on the controller's dispatcher, which frees the bridge's thread.
    decided.future.flatMap(place(action, msg, _))
  }

  /** Every placement passes here, and before its message goes to Kafka. */
  override protected def setupActivation(
    msg: ActivationMessage,
    action: ExecutableWhiskActionMetaData,
    invoker: InvokerInstanceId
  ): Future[Either[ActivationId, WhiskActivation]] = {
    val result = super.setupActivation(msg, action, invoker)
    beingPlaced.get(msg.activationId).foreach(bridge.placed(_, invoker.toInt))
    result
  }

  override protected[loadBalancer] def processCompletion(
    aid: ActivationId,
    tid: TransactionId,
    forced: Boolean,
    isSystemError: Boolean,
    instance: InstanceId
  ): Unit = {
    val outcome =
      if (forced) Outcome.FORCED else if (isSystemError) Outcome.SYSTEM_ERROR else Outcome.OK
    // First, so that the agent hears of it before it hears of a call that takes the freed slot.
    bridge.completed(aid.asString, outcome)
    super.processCompletion(aid, tid, forced, isSystemError, instance)
  }

  private def place(
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage,
    decision: Decision
  )(implicit
    transid: TransactionId
  ): Published = {
    beingPlaced.put(msg.activationId, decision)
    try {
      if (decision.invoker.isPresent) placeOn(decision.invoker.getAsInt, action, msg)
      else super.publish(action, msg)
    } finally beingPlaced.remove(msg.activationId)
  }

  private def placeOn(id: Int, action: ExecutableWhiskActionMetaData, msg: ActivationMessage)(
    implicit transid: TransactionId
  ): Published = {
    // The lists never shrink, so an id that was usable a moment ago is still in them.
    val invoker = schedulingState.invokers(id).id
    // Capacity is the policy's business, but completion always returns permits, so take them.
    schedulingState
      .invokerSlots(id)
      .forceAcquireConcurrent(
        action.fullyQualifiedName(true),
        action.limits.concurrency.maxConcurrent,
        action.limits.memory.megabytes
      )
    val result = setupActivation(msg, action, invoker)
    logging.info(this, s"the agent placed activation ${msg.activationId} on invoker$id")
    sendActivationToInvoker(messageProducer, msg, invoker).map(_ => result)
  }

  private def isUsable(action: ExecutableWhiskActionMetaData, id: Int): Boolean = {
    val pool =
      if (action.exec.pull) schedulingState.blackboxInvokers else schedulingState.managedInvokers
    // A pool is a run of consecutive ids. A new invoker joins it just before it gets its slots.
    val member = pool.headOption.flatMap(first => pool.lift(id - first.id.toInt))
    member.exists(_.status.isUsable) && schedulingState.invokerSlots.isDefinedAt(id)
  }

  /** Picks fields one by one, because the message also holds the API key and the parameters. */
  private def describe(action: ExecutableWhiskActionMetaData, msg: ActivationMessage): Action =
    new Action(
      action.fullyQualifiedName(false).asString,
      Option(msg.revision.asString).getOrElse(""),
      msg.user.namespace.name.asString,
      action.limits.memory.megabytes,
      action.limits.timeout.duration.toMillis,
      action.limits.concurrency.maxConcurrent,
      action.exec.pull
    )
}

/** The value of `whisk.spi.LoadBalancerProvider`. */
object WhiskRankBalancer extends LoadBalancerProvider {

  override def requiredProperties: Map[String, String] =
    ShardingContainerPoolBalancer.requiredProperties

  override def instance(config: WhiskConfig, controller: ControllerInstanceId)(implicit
    system: ActorSystem,
    logging: Logging
  ): LoadBalancer = {
    val bridge =
      Bridge.start(settingsOrExit(system), controller.asString, new WhiskRankTelemetry(logging))
    system.registerOnTermination(bridge.close())

    val state = Promise[ShardingContainerPoolBalancerState]()
    val pools = new WhiskRankInvokerPoolFactory(config, controller, bridge, state.future)
    val balancer = new WhiskRankBalancer(
      config,
      controller,
      createFeedFactory(config, controller),
      pools,
      bridge
    )
    state.success(balancer.schedulingState)
    balancer
  }

  /**
   * An exception here would leave a JVM that runs and serves nothing, and the controller's log is
   * asynchronous, so it could lose a last line.
   */
  private def settingsOrExit(system: ActorSystem): Settings =
    try Settings.from(system.settings.config)
    catch {
      case invalid: InvalidSettingsException =>
        System.err.println(s"WhiskRank cannot start: ${invalid.getMessage}")
        sys.exit(1)
    }
}

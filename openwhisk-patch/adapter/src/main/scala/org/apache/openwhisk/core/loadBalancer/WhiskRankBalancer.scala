package org.apache.openwhisk.core.loadBalancer

import java.util.concurrent.atomic.AtomicReference

import scala.collection.concurrent.TrieMap
import scala.concurrent.{Future, Promise}
import scala.util.{Success, Try}

import org.apache.openwhisk.common.{InvokerHealth, Logging, TransactionId}
import org.apache.openwhisk.core.{WhiskConfig, WhiskRankActions, WhiskRankSettings}
import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.controller.RejectRequest
import org.apache.openwhisk.core.entity._
import org.apache.openwhisk.core.WhiskRankEra._
import whiskrank.bridge.Bridge
import whiskrank.bridge.placement.{BlockingHoldLimit, Decision, WaitingCalls}
import whiskrank.bridge.protocol.{Action, Lineage, Outcome, Wishes}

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
  bridge: Bridge,
  blockingHolds: BlockingHoldLimit,
  telemetry: WhiskRankTelemetry
)(implicit system: ActorSystem, logging: Logging)
    extends ShardingContainerPoolBalancer(config, controller, feeds, pools) {

  private type Published = Future[Future[Either[ActivationId, WhiskActivation]]]

  private val waiting = new WaitingCalls

  /** Carries a decision through the stock `publish` to `setupActivation`. */
  private val beingPlaced = TrieMap.empty[ActivationId, (Decision, WaitingCalls#Ticket)]

  /** The calls that a shutdown must wait for, because Kafka does not have them yet. */
  private val unsent = TrieMap.empty[ActivationId, Published]

  /** Completes when the last held call that was decided has its slot. */
  private val lastTurn = new AtomicReference(Future.unit)

  override def publish(action: ExecutableWhiskActionMetaData, msg: ActivationMessage)(implicit
    transid: TransactionId
  ): Published = {
    val wishes = WhiskRankActions.wishesOf(action.annotations, msg.content)
    val satisfies = WhiskRankRules.satisfies(schedulingState, wishes) _
    if (!wishes.hasHardRule) ask(action, msg, wishes, isInPool(action, _))
    else if (!schedulingState.invokers.exists(satisfies)) refuse(wishes)
    else ask(action, msg, wishes, schedulingState.invokers.lift(_).exists(satisfies))
  }

  private def ask(
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage,
    wishes: Wishes,
    isUsable: Int => Boolean
  )(implicit transid: TransactionId): Published = {
    val ticket = waiting.enter(msg.user.namespace.uuid.asString)
    val placing = Promise[Published]()
    val published = placing.future.flatten
    unsent.put(msg.activationId, published)
    published.onComplete(_ => unsent.remove(msg.activationId))
    bridge
      .decide(
        msg.activationId.asString,
        () => describe(action, msg, wishes),
        () => lineageOf(msg),
        holdLimitMs(msg),
        id => isUsable(id),
        id => schedulingState.invokerSlots(id).availablePermits >= action.limits.memory.megabytes
      )
      .thenAccept { decision =>
        placing.success(onDispatcher(decision)(place(action, msg, wishes, decision, ticket)))
      }
    published
  }

  /** What the concurrency throttle reads. */
  override def activeActivationsFor(namespace: UUID): Future[Int] =
    plus(waiting.countFor(namespace.asString), super.activeActivationsFor(namespace))

  override def totalActiveActivations: Future[Int] =
    plus(waiting.total, super.totalActiveActivations)

  /** What `/activation/count` reports, by which an operator knows that a controller is drained. */
  override def activeActivationsByController(id: String): Future[Int] =
    plus(
      if (id == controller.asString) waiting.total else 0,
      super.activeActivationsByController(id)
    )

  /** Every placement passes here, and before its message goes to Kafka. */
  override protected def setupActivation(
    msg: ActivationMessage,
    action: ExecutableWhiskActionMetaData,
    invoker: InvokerInstanceId
  ): Future[Either[ActivationId, WhiskActivation]] = {
    val result = super.setupActivation(msg, action, invoker)
    beingPlaced.get(msg.activationId).foreach { case (decision, ticket) =>
      ticket.leave()
      bridge.placed(decision, invoker.toInt)
    }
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

  /** Reads the waiting calls first, so that one that is placed meanwhile cannot be missed. */
  private def plus(waitingCalls: Int, placedCalls: => Future[Int]): Future[Int] =
    placedCalls.map(_ + waitingCalls)

  /**
   * Runs the step on the dispatcher, which frees the bridge's thread. Each held call waits for the
   * one that was decided before it, because the dispatcher would otherwise reorder them. A
   * standing answer is found on the caller's own thread, so its call needs no other.
   */
  private def onDispatcher(decision: Decision)(step: => Published): Published =
    if (decision.isStanding) Future.fromTry(Try(step)).flatten
    else if (decision.wasHeld) {
      val turn = Promise[Unit]()
      lastTurn.getAndSet(turn.future).flatMap { _ =>
        try step
        finally turn.success(())
      }
    } else Future.unit.flatMap(_ => step)

  /** Places every call that still waits, and completes when each has reached Kafka or failed. */
  private def placeWaitingCalls(): Future[Done.type] = {
    bridge.close()
    Future.traverse(unsent.values.toList)(_.transform(_ => Success(()))).map(_ => Done)
  }

  private def place(
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage,
    wishes: Wishes,
    decision: Decision,
    ticket: WaitingCalls#Ticket
  )(implicit
    transid: TransactionId
  ): Published = {
    beingPlaced.put(msg.activationId, (decision, ticket))
    try {
      if (decision.invoker.isPresent) placeOn(decision.invoker.getAsInt, action, msg)
      else if (wishes.hasHardRule)
        WhiskRankRules
          .reserve(schedulingState, wishes, bridge.drains, action, msg)
          .fold(refuse(wishes))(send(_, action, msg, "its hard rule"))
      else fallBack(action, msg, decision)
    } finally {
      beingPlaced.remove(msg.activationId)
      // A call that found no invoker never reached `setupActivation`.
      ticket.leave()
      telemetry.record(decision)
    }
  }

  /** A drain holds even for a call that the roll-out leaves to OpenWhisk. */
  private def fallBack(
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage,
    decision: Decision
  )(implicit transid: TransactionId): Published = {
    val pool = poolOf(action)
    val large = if (decision.isLeftToStock) pool else WhiskRankFallback.largeEnough(pool, action)
    val searched = WhiskRankFallback.notDrained(large, bridge.drains, action, msg)
    val stepSizes =
      if (action.exec.pull) schedulingState.blackboxStepSizes else schedulingState.managedStepSizes
    val reserved =
      if (searched eq pool) None
      else WhiskRankFallback.reserve(schedulingState, searched, stepSizes, action, msg)
    reserved match {
      case Some(invoker) => send(invoker, action, msg, "the fallback")
      case None          => super.publish(action, msg)
    }
  }

  private def placeOn(id: Int, action: ExecutableWhiskActionMetaData, msg: ActivationMessage)(
    implicit transid: TransactionId
  ): Published = {
    // The lists never shrink, so an id that was usable a moment ago is still in them.
    val invoker = schedulingState.invokers(id).id
    // The agent has judged the capacity. A completion always releases the slot's permits, though,
    // so they must be taken here even if the invoker is full.
    schedulingState
      .invokerSlots(id)
      .forceAcquireConcurrent(
        action.fullyQualifiedName(true),
        action.limits.concurrency.maxConcurrent,
        action.limits.memory.megabytes
      )
    send(invoker, action, msg, "the agent")
  }

  /** Sends a call to an invoker on which its slot is taken already. */
  private def send(
    invoker: InvokerInstanceId,
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage,
    chooser: String
  )(implicit transid: TransactionId): Published = {
    val result = setupActivation(msg, action, invoker)
    logging.info(this, s"$chooser placed activation ${msg.activationId} on invoker${invoker.toInt}")
    sendActivationToInvoker(messageProducer, msg, invoker).map(_ => result)
  }

  /**
   * Fails with `RejectRequest`, because the controller would drop the text of a
   * `LoadBalancerException`.
   */
  private def refuse(wishes: Wishes)(implicit transid: TransactionId): Published = {
    bridge.refused()
    Future.failed(RejectRequest(StatusCodes.ServiceUnavailable, wishes.refusal))
  }

  private def poolOf(action: ExecutableWhiskActionMetaData): IndexedSeq[InvokerHealth] =
    if (action.exec.pull) schedulingState.blackboxInvokers else schedulingState.managedInvokers

  private def isInPool(action: ExecutableWhiskActionMetaData, id: Int): Boolean = {
    val pool = poolOf(action)
    // A pool is a run of consecutive ids. A new invoker joins it just before it gets its slots.
    val member = pool.headOption.flatMap(first => pool.lift(id - first.id.toInt))
    member.exists(_.status.isUsable) && schedulingState.invokerSlots.isDefinedAt(id)
  }

  /**
   * A step of a sequence or of a composition has a cause. It needs no limit of its own, because
   * OpenWhisk times the caller's wait from before the first step.
   */
  private def holdLimitMs(msg: ActivationMessage): Long =
    if (msg.blocking && msg.cause.isEmpty) blockingHolds.limitMs(msg.transid.deltaToStart)
    else Long.MaxValue

  private def lineageOf(msg: ActivationMessage): Lineage =
    new Lineage(
      msg.cause.map(_.asString).orNull,
      msg.transid.id,
      msg.transid.meta.parent.map(_.id).orNull
    )

  /** It also leaves the bridge what preparing a container of the action would take. */
  private def describe(
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage,
    wishes: Wishes
  ): Action = {
    val described = WhiskRankActions.describe(
      action.fullyQualifiedName(false),
      msg.revision,
      msg.user,
      action.limits,
      action.exec.kind,
      action.exec.pull,
      wishes
    )
    val relay = new WhiskRankRelay(msg, schedulingState, messageProducer)
    bridge.remember(described, relay, relay.bytes)
    described
  }
}

/** The value of `whisk.spi.LoadBalancerProvider`. */
object WhiskRankBalancer extends LoadBalancerProvider {

  override def requiredProperties: Map[String, String] =
    ShardingContainerPoolBalancer.requiredProperties

  override def instance(config: WhiskConfig, controller: ControllerInstanceId)(implicit
    system: ActorSystem,
    logging: Logging
  ): LoadBalancer = {
    val telemetry = new WhiskRankTelemetry(logging)
    val settings = WhiskRankSettings.orExit(system)
    val installation = WhiskRankInstallation(config, system, telemetry)
    val bridge = Bridge.start(settings, controller.asString, installation, telemetry)
    system.registerOnTermination(bridge.close())

    val state = Promise[ShardingContainerPoolBalancerState]()
    val pools = new WhiskRankInvokerPoolFactory(config, controller, bridge, state.future)
    val balancer = new WhiskRankBalancer(
      config,
      controller,
      createFeedFactory(config, controller),
      pools,
      bridge,
      new BlockingHoldLimit(system.settings.config, HttpServerSettings, settings),
      telemetry
    )
    state.success(balancer.schedulingState)
    // Place the waiting calls in the first phase of the shutdown, while the dispatcher and Kafka's producer still
    // work. That phase's timeout limits the wait.
    CoordinatedShutdown(system)
      .addTask(CoordinatedShutdown.PhaseBeforeServiceUnbind, "whiskrank-drain")(() =>
        balancer.placeWaitingCalls()
      )
    balancer
  }

}

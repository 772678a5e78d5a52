package org.apache.openwhisk.core.loadBalancer

import org.apache.openwhisk.common._
import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.entity.{ExecutableWhiskActionMetaData, InvokerInstanceId}
import whiskrank.bridge.placement.Drains

/**
 * OpenWhisk's own search, kept off the invokers that are too small for the action, or drained. Left
 * alone, it picks any healthy invoker when none has room. It also sizes an invoker's slots by the
 * memory of another, if that one has a higher id and pinged first.
 */
private[loadBalancer] object WhiskRankFallback {
  private type Invokers = IndexedSeq[InvokerHealth]

  def largeEnough(invokers: Invokers, action: ExecutableWhiskActionMetaData): Invokers =
    only(invokers)(_.id.userMemory.toMB >= action.limits.memory.megabytes)

  def notDrained(
    invokers: Invokers,
    drains: Drains,
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage
  ): Invokers =
    if (drains.isEmpty) invokers
    else {
      val hash = hashOf(action, msg)
      val inService = only(invokers)(each => !drains.isDrained(each.id.toInt))
      only(inService)(each => drains.isOpenTo(each.id.toInt, hash))
    }

  /** Picks an invoker and takes a slot on it. */
  def reserve(
    state: ShardingContainerPoolBalancerState,
    searched: Invokers,
    stepSizes: Seq[Int],
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage
  )(implicit logging: Logging, transid: TransactionId): Option[InvokerInstanceId] = {
    val hash = hashOf(action, msg)
    ShardingContainerPoolBalancer
      .schedule(
        action.limits.concurrency.maxConcurrent,
        action.fullyQualifiedName(true),
        searched,
        state.invokerSlots,
        action.limits.memory.megabytes,
        Math.floorMod(hash, searched.size.max(1)),
        stepSizes.lift(Math.floorMod(hash, stepSizes.size.max(1))).getOrElse(1)
      )
      .map { case (invoker, isOverloaded) =>
        if (isOverloaded) countOverload(action)
        invoker
      }
  }

  /**
   * The very same list, if all or none of the usable invokers pass. The others are marked offline
   * and not removed, so that every action keeps its home invoker.
   */
  private def only(invokers: Invokers)(passes: InvokerHealth => Boolean): Invokers = {
    val isChoice = invokers.exists(each => each.status.isUsable && !passes(each)) &&
      invokers.exists(each => each.status.isUsable && passes(each))
    if (!isChoice) invokers
    else
      invokers.map(each =>
        if (passes(each)) each else new InvokerHealth(each.id, InvokerState.Offline)
      )
  }

  private def hashOf(action: ExecutableWhiskActionMetaData, msg: ActivationMessage): Int =
    ShardingContainerPoolBalancer
      .generateHash(msg.user.namespace.name, action.fullyQualifiedName(false))

  private def countOverload(action: ExecutableWhiskActionMetaData): Unit =
    MetricEmitter.emitCounterMetric(
      if (action.exec.pull) LoggingMarkers.BLACKBOX_SYSTEM_OVERLOAD
      else LoggingMarkers.MANAGED_SYSTEM_OVERLOAD
    )
}

package org.apache.openwhisk.core.loadBalancer

import org.apache.openwhisk.common._
import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.entity.{ExecutableWhiskActionMetaData, InvokerInstanceId}

/**
 * OpenWhisk's own search, kept off the invokers that are too small for the action. Left alone, it
 * picks any healthy invoker when none has room. It also sizes an invoker's slots by the memory of
 * another, if that one has a higher id and pinged first.
 */
private[loadBalancer] object WhiskRankFallback {

  /** Whether some usable invokers are too small for the action, and others are not. */
  def hasChoiceOfSize(
    invokers: IndexedSeq[InvokerHealth],
    action: ExecutableWhiskActionMetaData
  ): Boolean =
    invokers.exists(each => each.status.isUsable && !fits(each, action)) &&
      invokers.exists(each => each.status.isUsable && fits(each, action))

  /**
   * Picks an invoker and takes a slot on it. Invokers that are too small are marked offline and not
   * removed, so that every action keeps its home invoker.
   */
  def reserve(
    state: ShardingContainerPoolBalancerState,
    invokers: IndexedSeq[InvokerHealth],
    stepSizes: Seq[Int],
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage
  )(implicit logging: Logging, transid: TransactionId): Option[InvokerInstanceId] = {
    val searched =
      if (!hasChoiceOfSize(invokers, action)) invokers
      else
        invokers.map { each =>
          if (fits(each, action)) each else new InvokerHealth(each.id, InvokerState.Offline)
        }
    val hash = ShardingContainerPoolBalancer
      .generateHash(msg.user.namespace.name, action.fullyQualifiedName(false))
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

  private def fits(invoker: InvokerHealth, action: ExecutableWhiskActionMetaData): Boolean =
    invoker.id.userMemory.toMB >= action.limits.memory.megabytes

  private def countOverload(action: ExecutableWhiskActionMetaData): Unit =
    MetricEmitter.emitCounterMetric(
      if (action.exec.pull) LoggingMarkers.BLACKBOX_SYSTEM_OVERLOAD
      else LoggingMarkers.MANAGED_SYSTEM_OVERLOAD
    )
}

package org.apache.openwhisk.core.loadBalancer

import java.util.{Arrays, List => JavaList}

import org.apache.openwhisk.common.{InvokerHealth, Logging, TransactionId}
import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.entity.{ExecutableWhiskActionMetaData, InvokerInstanceId}
import whiskrank.bridge.placement.Drains
import whiskrank.bridge.protocol.Wishes

/** Keeps a call's hard rule with or without the agent. */
private[loadBalancer] object WhiskRankRules {
  def tagsOf(invoker: InvokerHealth): JavaList[String] = Arrays.asList(invoker.id.tags.toArray: _*)

  /** A hard rule takes the place of the two pools. A new invoker is listed before it has slots. */
  def satisfies(state: ShardingContainerPoolBalancerState, wishes: Wishes)(
    invoker: InvokerHealth
  ): Boolean =
    invoker.status.isUsable && wishes.permits(tagsOf(invoker)) &&
      state.invokerSlots.isDefinedAt(invoker.id.toInt)

  /** OpenWhisk's own search, among the invokers that satisfy the rule. It takes the slot. */
  def reserve(
    state: ShardingContainerPoolBalancerState,
    wishes: Wishes,
    drains: Drains,
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage
  )(implicit logging: Logging, transid: TransactionId): Option[InvokerInstanceId] = {
    val permitted = state.invokers.filter(satisfies(state, wishes))
    val large = WhiskRankFallback.largeEnough(permitted, action)
    val searched = WhiskRankFallback.notDrained(large, drains, action, msg)
    WhiskRankFallback.reserve(state, searched, Seq(1), action, msg)
  }

}

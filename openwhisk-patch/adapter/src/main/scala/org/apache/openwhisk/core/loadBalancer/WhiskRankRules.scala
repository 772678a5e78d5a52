package org.apache.openwhisk.core.loadBalancer

import java.util.{Arrays, List => JavaList}

import org.apache.openwhisk.common.{InvokerHealth, Logging, TransactionId}
import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.entity.{ExecutableWhiskActionMetaData, InvokerInstanceId}
import spray.json._
import whiskrank.bridge.protocol.Wishes

/** Reads a call's wishes, and keeps its hard rule with or without the agent. */
private[loadBalancer] object WhiskRankRules {
  def wishesOf(action: ExecutableWhiskActionMetaData, msg: ActivationMessage): Wishes = {
    val parameters = msg.content.collect { case JsObject(fields) => fields }
    Wishes.read(
      name => action.annotations.get(name).map(plain).orNull,
      name => parameters.flatMap(_.get(name)).map(plain).orNull
    )
  }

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
    action: ExecutableWhiskActionMetaData,
    msg: ActivationMessage
  )(implicit logging: Logging, transid: TransactionId): Option[InvokerInstanceId] = {
    val permitted = state.invokers.filter(satisfies(state, wishes))
    WhiskRankFallback.reserve(state, permitted, Seq(1), action, msg)
  }

  /**
   * Converts a JSON value to Java's types, only one level deep, however far a caller has nested it.
   */
  private def plain(value: JsValue): AnyRef = value match {
    case JsArray(items) => Arrays.asList(items.map(scalar).toArray[AnyRef]: _*)
    case JsNull         => null
    case _              => scalar(value)
  }

  private def scalar(value: JsValue): AnyRef = value match {
    case JsString(text)   => text
    case JsNumber(number) => number.bigDecimal
    case JsBoolean(flag)  => Boolean.box(flag)
    case other            => other
  }
}

package org.apache.openwhisk.core.loadBalancer

import scala.concurrent.{ExecutionContext, Future}

import org.apache.openwhisk.common.TransactionId
import org.apache.openwhisk.core.connector.{ActivationMessage, MessageProducer}
import org.apache.openwhisk.core.controller.Controller
import org.apache.openwhisk.core.entity.ActivationId
import org.apache.openwhisk.core.{WhiskRankActions, WhiskRankEnvelope}
import spray.json.JsObject
import whiskrank.bridge.protocol.Relay

/**
 * Passes the commands to prepare an action's container on to an invoker, in the name of a real
 * call's caller. Of that call's parameters it keeps only those that go to `/init`.
 */
private[loadBalancer] class WhiskRankRelay(
  call: ActivationMessage,
  state: ShardingContainerPoolBalancerState,
  producer: MessageProducer
)(implicit ec: ExecutionContext)
    extends Relay.Sender {

  private val template = call.copy(
    transid = TransactionId.invokerWarmup,
    blocking = false,
    content = Some(JsObject(WhiskRankActions.initArgumentsOf(call))),
    cause = None,
    traceContext = None
  )

  def bytes: Int = if (template.initArgs.isEmpty) 0 else template.content.get.compactPrint.length

  /** The producer logs a failure, and the call then starts cold. */
  override def send(invokerId: Int, command: String): Unit =
    for (invoker <- state.invokers.lift(invokerId) if invoker.status.isUsable) Future {
      val envelope =
        WhiskRankEnvelope(command, template.copy(activationId = ActivationId.generate()))
      producer.send(s"${Controller.topicPrefix}invoker${invoker.id.toInt}", envelope)
    }
}

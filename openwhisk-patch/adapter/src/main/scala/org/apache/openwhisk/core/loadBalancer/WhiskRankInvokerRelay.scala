package org.apache.openwhisk.core.loadBalancer

import java.util.ArrayList

import scala.concurrent.Future

import org.apache.openwhisk.common.InvokerHealth
import org.apache.openwhisk.core.WhiskRankEra._
import whiskrank.bridge.Bridge
import whiskrank.bridge.protocol.Invoker

/**
 * Passes invoker updates to the balancer's monitor, and reports each outcome to the bridge.
 *
 * The monitor applies an update later and tells nobody. An actor answers `Identify` in mailbox
 * order, though, so the reply to the latest one means that the state is current and at rest. The
 * agent thus never hears of an invoker that the balancer would refuse, or of a half-made list.
 *
 * @param state
 *   completes when the balancer is constructed, which can be after the first update
 */
private[loadBalancer] class WhiskRankInvokerRelay(
  monitor: ActorRef,
  bridge: Bridge,
  state: Future[ShardingContainerPoolBalancerState]
) extends Actor {

  private var latestProbe = 0L

  override def receive: Receive = {
    case reply: ActorIdentity =>
      if (reply.correlationId == latestProbe) state.value match {
        case Some(ready) => ready.foreach(report)
        case None        => state.foreach(_ => self ! reply)(context.dispatcher)
      }
    // The pool's reply to `GetStatus`.
    case status: IndexedSeq[_] =>
      pass(CurrentInvokerPoolState(status.collect { case health: InvokerHealth => health }))
    case update => pass(update)
  }

  private def pass(update: Any): Unit = {
    monitor.forward(update)
    latestProbe += 1
    monitor ! Identify(latestProbe)
  }

  private def report(current: ShardingContainerPoolBalancerState): Unit = {
    val managed = current.managedInvokers.map(_.id.toInt).toSet
    val blackbox = current.blackboxInvokers.map(_.id.toInt).toSet
    val invokers = new ArrayList[Invoker](current.invokers.size)
    current.invokers.foreach { health =>
      val id = health.id.toInt
      invokers.add(
        new Invoker(
          id,
          health.status.asString,
          health.id.userMemory.toMB,
          managed(id),
          blackbox(id),
          WhiskRankRules.tagsOf(health)
        )
      )
    }
    bridge.invokersChanged(invokers)
  }
}

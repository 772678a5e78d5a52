package org.apache.openwhisk.core.loadBalancer

import scala.concurrent.{Future, Promise}

import org.apache.openwhisk.common.{InvokerState, Logging}
import org.apache.openwhisk.core.WhiskConfig
import org.apache.openwhisk.core.connector._
import org.apache.openwhisk.core.controller.Controller
import org.apache.openwhisk.core.entity.{ControllerInstanceId, InvokerInstanceId, WhiskEntityStore}
import org.apache.openwhisk.core.WhiskRankEra._
import whiskrank.bridge.Bridge

/** Starts OpenWhisk's own invoker supervision, with a relay in front of the balancer's monitor. */
private[loadBalancer] class WhiskRankInvokerPoolFactory(
  config: WhiskConfig,
  controller: ControllerInstanceId,
  bridge: Bridge,
  state: Future[ShardingContainerPoolBalancerState]
)(implicit system: ActorSystem, logging: Logging)
    extends InvokerPoolFactory {

  private val PingsPerPoll = 128

  override def createInvokerPool(
    actors: ActorRefFactory,
    messaging: MessagingProvider,
    producer: MessageProducer,
    send: (MessageProducer, ActivationMessage, InvokerInstanceId) => Future[ResultMetadata],
    monitor: Option[ActorRef]
  ): ActorRef = {
    // Stores the action that health tests run.
    InvokerPool.prepare(controller, WhiskEntityStore.datastore())

    // The stock balancer's consumer group, so that adding or removing the plugin replays no pings.
    val topic = Controller.topicPrefix + "health"
    val consumer = messaging.getConsumer(config, topic + controller.asString, topic, PingsPerPoll)
    val relay =
      monitor.map(target => actors.actorOf(Props(new WhiskRankInvokerRelay(target, bridge, state))))
    val supervise = (parent: ActorRefFactory, invoker: InvokerInstanceId) =>
      parent.actorOf(InvokerActor.props(invoker, controller))
    val pool = Promise[ActorRef]()
    // The pool tells its monitor only of a new status, and a quick restart brings none. Its reply
    // gives the balancer the memory and the tags with which an invoker has come back.
    val refresh = (pinged: InvokerInstanceId) =>
      if (isListedOtherwise(pinged))
        pool.future.foreach(ready => relay.foreach(ready.tell(GetStatus, _)))(system.dispatcher)
    val pings = new WhiskRankPingConsumer(consumer, bridge, refresh)
    val started = actors.actorOf(InvokerPool.props(supervise, send(producer, _, _), pings, relay))
    pool.success(started)
    started
  }

  private def isListedOtherwise(pinged: InvokerInstanceId): Boolean =
    state.value.flatMap(_.toOption).flatMap(_.invokers.lift(pinged.toInt)).exists { listed =>
      listed.status != InvokerState.Offline &&
      (listed.id.userMemory != pinged.userMemory || listed.id.tags != pinged.tags)
    }
}

package org.apache.openwhisk.core.invoker

import scala.concurrent.{Future, Promise}
import scala.util.Success

import org.apache.openwhisk.common.{Logging, TransactionId}
import org.apache.openwhisk.core.WhiskRankEra._
import org.apache.openwhisk.core.connector.{ActivationMessage, MessageFeed, MessageProducer}
import org.apache.openwhisk.core.containerpool._
import org.apache.openwhisk.core.entity._
import org.apache.openwhisk.core.{WhiskConfig, WhiskRankEnvelope, WhiskRankSettings}
import whiskrank.bridge.pool.Refusal
import whiskrank.bridge.protocol.PoolCommand
import whiskrank.bridge.redis.InvokerLink
import whiskrank.bridge.settings.Settings
import whiskrank.bridge.telemetry.Log

/**
 * The stock invoker, with a pool that reports its containers and follows a keeper.
 *
 * The superclass makes a pool and starts to read calls while it is being constructed. Scala sets
 * constructor parameters before that, so `prewarmingConfigs` leaves that pool empty, and `wired`
 * keeps the calls from it.
 */
class WhiskRankInvoker private (
  config: WhiskConfig,
  instance: InvokerInstanceId,
  producer: MessageProducer,
  poolConfig: ContainerPoolConfig,
  limits: WhiskRankLimits.Config,
  settings: Settings,
  override val prewarmingConfigs: List[PrewarmingConfig] = Nil,
  wired: Promise[Unit] = Promise()
)(implicit system: ActorSystem, logging: Logging)
    extends InvokerReactive(config, instance, producer, poolConfig, limits) {

  private val parts = new WhiskRankStockParts(this)
  private val log = WhiskRankInvoker.logOf(logging)
  private val link: InvokerLink =
    new InvokerLink(settings, instance.toInt, keptPool ! WhiskRankPool.Obey(_), log)
  private val keptPool: ActorRef =
    system.actorOf(WhiskRankPool.props(parts, instance, poolConfig, link, log))

  system.stop(parts.replacePool(keptPool))
  wired.success(())
  link.start()
  system.registerOnTermination(link.close())

  override def processActivationMessage(bytes: Array[Byte]): Future[Unit] =
    if (!wired.isCompleted)
      wired.future.flatMap(_ => processActivationMessage(bytes))(system.dispatcher)
    else if (!WhiskRankEnvelope.isIn(bytes)) super.processActivationMessage(bytes)
    else
      Future(WhiskRankEnvelope.parse(bytes)).flatMap(orderOf).transform { order =>
        keptPool ! order.getOrElse(WhiskRankPool.Refuse(Refusal.OUTDATED))
        parts.feed ! MessageFeed.Processed
        Success(())
      }

  /** What the pool is to be told. */
  private def orderOf(envelope: Option[WhiskRankEnvelope]): Future[Any] =
    envelope.map(sent => (PoolCommand.parse(sent.command), sent.call)) match {
      case Some((_, call)) if parts.blacklist.isBlacklisted(call.user) =>
        Future.successful(WhiskRankPool.Refuse(Refusal.FORBIDDEN))
      case Some((command, call)) if Option(command).exists(_.`type` == PoolCommand.Type.PREPARE) =>
        currentActionOf(call).map(action => WhiskRankPool.Prepare(command, Run(action, call)))
      case _ => Future.successful(WhiskRankPool.Refuse(Refusal.MALFORMED))
    }

  /**
   * Fails if the action has been updated or deleted since the call. Neither the cache nor a request
   * for one revision would show that.
   */
  private def currentActionOf(call: ActivationMessage): Future[ExecutableWhiskAction] = {
    implicit val transid: TransactionId = call.transid
    val id = FullyQualifiedEntityName(call.action.path, call.action.name).toDocId
    for {
      latest <- WhiskActionMetaData.get(parts.entityStore, id, fromCache = false)
      if latest.rev == call.revision
      action <- WhiskAction.get(parts.entityStore, id, call.revision, fromCache = true)
    } yield action.toExecutableWhiskAction.get
  }
}

/** The value of `whisk.spi.InvokerProvider`. */
object WhiskRankInvoker extends InvokerProvider {

  override def instance(
    config: WhiskConfig,
    instance: InvokerInstanceId,
    producer: MessageProducer,
    poolConfig: ContainerPoolConfig,
    limits: WhiskRankLimits.Config
  )(implicit system: ActorSystem, logging: Logging): InvokerCore = {
    val settings = WhiskRankSettings.orExit(system)
    val missing = WhiskRankStockParts.missing
    if (missing.isEmpty)
      new WhiskRankInvoker(config, instance, producer, poolConfig, limits, settings)
    else {
      logOf(logging).warn(
        s"this OpenWhisk's invoker has no ${missing.mkString(", ")}, so it runs without the plugin"
      )
      InvokerReactive.instance(config, instance, producer, poolConfig, limits)
    }
  }

  private def logOf(logging: Logging): Log = new Log {
    override def info(message: String): Unit =
      logging.info("WhiskRank", message)(TransactionId.invoker)
    override def warn(message: String): Unit =
      logging.warn("WhiskRank", message)(TransactionId.invoker)
  }
}

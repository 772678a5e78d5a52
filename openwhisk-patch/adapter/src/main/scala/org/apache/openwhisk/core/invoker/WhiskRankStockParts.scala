package org.apache.openwhisk.core.invoker

import java.lang.reflect.Field

import scala.concurrent.Future

import org.apache.openwhisk.common.TransactionId
import org.apache.openwhisk.core.WhiskRankEra.ActorRef
import org.apache.openwhisk.core.ack.ActiveAck
import org.apache.openwhisk.core.containerpool.{ContainerFactory, PrewarmingConfig}
import org.apache.openwhisk.core.database.{ArtifactStore, UserContext}
import org.apache.openwhisk.core.entity.{WhiskActivation, WhiskEntity}

/**
 * What the stock invoker has built for its pool. It keeps all of that private, so this uses
 * reflection. The only other way would be a copy of its code, which would miss the checks on a call
 * that each release adds.
 */
private[core] class WhiskRankStockParts(invoker: InvokerReactive) {
  import WhiskRankStockParts._

  val containerFactory: ContainerFactory = read("containerFactory")
  val entityStore: ArtifactStore[WhiskEntity] = read("entityStore")
  val blacklist: NamespaceBlacklist = read("namespaceBlacklist")
  val feed: ActorRef = read("activationFeed")
  val ack: ActiveAck = read("ack")
  val store: Store = read("store")
  val collectLogs: Invoker.LogsCollector = read("collectLogs")
  val stemCells: List[PrewarmingConfig] = read("prewarmingConfigs")

  /** Has the invoker send its calls to another pool, and returns its own. */
  def replacePool(pool: ActorRef): ActorRef = {
    val own = read[ActorRef]("pool")
    fields("pool").set(invoker, pool)
    own
  }

  private def read[Part](name: String): Part = fields(name).get(invoker).asInstanceOf[Part]
}

private[core] object WhiskRankStockParts {
  type Store = (TransactionId, WhiskActivation, Boolean, UserContext) => Future[Any]

  private val Names = Seq(
    "containerFactory",
    "entityStore",
    "namespaceBlacklist",
    "activationFeed",
    "ack",
    "store",
    "collectLogs",
    "prewarmingConfigs",
    "pool"
  )

  /** Scala puts the class's name before that of a field which an inner class uses. */
  private val fields: Map[String, Field] =
    classOf[InvokerReactive].getDeclaredFields.map { field =>
      field.setAccessible(true)
      field.getName.split('$').last -> field
    }.toMap

  /** The fields that this OpenWhisk lacks. */
  def missing: Seq[String] = Names.filterNot(fields.contains)
}

package org.apache.openwhisk.core.containerpool

import scala.concurrent.duration.FiniteDuration

import org.apache.openwhisk.common.Logging
import org.apache.openwhisk.core.WhiskRankEra._
import org.apache.openwhisk.core.entity._
import org.apache.openwhisk.core.entity.size._
import org.apache.openwhisk.core.invoker.WhiskRankStockParts
import whiskrank.bridge.pool.{Follower, Host}
import whiskrank.bridge.protocol.Action

/**
 * The pool's stem cells. The manifest's are OpenWhisk's to keep, and are not in the ledger. While a
 * keeper makes its own, all are in the ledger, and the manifest's are not replaced.
 */
private[containerpool] abstract class WhiskRankStemCells(
  proxies: ActorRefFactory => ActorRef,
  parts: WhiskRankStockParts,
  poolConfig: ContainerPoolConfig
)(implicit poolLogging: Logging)
    extends ContainerPool(proxies, parts.feed, parts.stemCells, poolConfig)
    with Host[ActorRef] {

  private type Sort = (String, ByteSize)

  /** It is null while the superclass's constructor makes the first stem cells. */
  protected val follower: Follower[ActorRef]

  /** The manifest's entries that have not been made up since a keeper left. */
  private var owed = List.empty[PrewarmingConfig]

  override def poolMb: Int = {
    val manifestMb = cells.collect {
      case (cell, (_, memory)) if !follower.ledger.has(cell) => memory.toMB
    }.sum
    (poolConfig.userMemory.toMB - manifestMb).toInt
  }

  override def allows(cell: Action): Boolean =
    runtimeOf(cell).isDefined &&
      cell.memoryMb.MB >= MemoryLimit.MIN_MEMORY && cell.memoryMb.MB <= MemoryLimit.MAX_MEMORY

  override def startStemCell(cell: Action): ActorRef = {
    val container = proxies(context)
    prewarmStartingPool += container -> ((cell.kind, cell.memoryMb.MB))
    container ! Start(new CodeExecAsString(runtimeOf(cell).get, "", None), cell.memoryMb.MB)
    container
  }

  override def handOverStemCells(toKeeper: Boolean): Unit =
    if (toKeeper)
      for ((cell, (kind, memory)) <- cells if !follower.ledger.has(cell))
        follower.ledger.adopt(cell, Action.stemCell(kind, memory.toMB.toInt), isIdle(cell))
    else {
      for (config <- parts.stemCells)
        cellsOf(sortOf(config)).take(config.initialCount).foreach(follower.ledger.disown)
      owed = parts.stemCells
    }

  /** A keeper leaves a full pool, and the superclass does not notice when room comes free. */
  protected def makeUpStemCells(): Unit = {
    owed = owed.filter(config => !isKeepers && cellsOf(sortOf(config)).size < config.initialCount)
    for (config <- owed)
      if (
        hasPoolSpaceFor(
          busyPool ++ freePool ++ prewarmedPool,
          prewarmStartingPool,
          config.memoryLimit
        )
      )
        prewarmContainer(config.exec, config.memoryLimit, config.reactive.map(_.ttl))
  }

  /** The superclass replaces any stem cell that is taken, even one that a keeper has left. */
  override def prewarmContainer(
    exec: CodeExec[_],
    memory: ByteSize,
    ttl: Option[FiniteDuration]
  ): Unit = {
    val sort = (exec.kind, memory)
    val most = parts.stemCells.filter(sortOf(_) == sort).map { config =>
      config.reactive.fold(config.initialCount)(_.maxCount.max(config.initialCount))
    }
    if (!isKeepers && cellsOf(sort).size < most.sum) super.prewarmContainer(exec, memory, ttl)
  }

  /** The superclass would let the manifest's stem cells expire behind the ledger's back. */
  override def adjustPrewarmedContainer(isFirst: Boolean, isScheduled: Boolean): Unit =
    if (!isKeepers) super.adjustPrewarmedContainer(isFirst, isScheduled)

  protected def hasStemCellFor(action: ExecutableWhiskAction): Boolean =
    prewarmedPool.values.exists { cell =>
      cell.kind == action.exec.kind && cell.memoryLimit == action.limits.memory.megabytes.MB
    }

  private def isKeepers: Boolean = Option(follower).exists(_.makesStemCells)

  /** Those that are ready come first. */
  private def cells: Seq[(ActorRef, Sort)] =
    prewarmedPool.toSeq.map { case (cell, data) => (cell, (data.kind, data.memoryLimit)) } ++
      prewarmStartingPool

  private def cellsOf(sort: Sort): Seq[ActorRef] = cells.collect { case (cell, `sort`) => cell }

  private def sortOf(config: PrewarmingConfig): Sort = (config.exec.kind, config.memoryLimit)

  private def runtimeOf(cell: Action): Option[ExecManifest.RuntimeManifest] =
    ExecManifest.runtimesManifest.resolveDefaultRuntime(cell.kind).filter(_.kind == cell.kind)
}

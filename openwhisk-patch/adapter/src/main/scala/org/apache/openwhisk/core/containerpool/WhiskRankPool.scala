package org.apache.openwhisk.core.containerpool

import scala.collection.immutable.Queue
import scala.concurrent.duration._
import scala.util.control.NonFatal

import org.apache.openwhisk.common.Logging
import org.apache.openwhisk.core.WhiskRankEra._
import org.apache.openwhisk.core.entity._
import org.apache.openwhisk.core.entity.size._
import org.apache.openwhisk.core.invoker.WhiskRankStockParts
import org.apache.openwhisk.core.{WhiskConfig, WhiskRankActions}
import whiskrank.bridge.pool.{Follower, Refusal}
import whiskrank.bridge.protocol.PoolChange.Loss
import whiskrank.bridge.protocol.{Action, PoolCommand}
import whiskrank.bridge.redis.InvokerLink
import whiskrank.bridge.telemetry.{Log, Reporter}

/**
 * The stock pool, which tells a `Follower` what becomes of each container and lets it act first.
 * Every call still goes through the superclass, so its rules hold wherever the follower does nothing.
 */
private[containerpool] class WhiskRankPool(
  parts: WhiskRankStockParts,
  instance: InvokerInstanceId,
  poolConfig: ContainerPoolConfig,
  link: InvokerLink,
  log: Log
)(implicit config: WhiskConfig, poolLogging: Logging)
    extends WhiskRankStemCells(
      _.actorOf(WhiskRankProxy.props(parts, instance, poolConfig)(config, poolLogging)),
      parts,
      poolConfig
    ) {
  import WhiskRankPool._

  override protected val follower: Follower[ActorRef] = new Follower(
    this,
    link,
    log,
    () => System.nanoTime.nanos.toMillis,
    ContainerProxy.timeouts.pauseGrace.toMillis + ContainerProxy.timeouts.idleContainer.toMillis
  )
  private val ledger = follower.ledger
  private val stock = super.receive

  /** The calls that wait for a container which is being prepared. */
  private var claims = Map.empty[ActorRef, Vector[Run]]

  /** While the superclass finds a container for a call: its action, and the one that it starts. */
  private var placing: Option[Action] = None
  private var started: Option[ActorRef] = None

  private val timers = Seq(Follower.TICK_MS -> Tick, link.watchPeriodMs -> Watch).map {
    case (ms, message) =>
      context.system.scheduler.scheduleWithFixedDelay(ms.millis, ms.millis, self, message)
  }

  override def postStop(): Unit = timers.foreach(_.cancel())

  override def receive: Receive = {
    case run: Run if runBuffer.headOption.forall(_.msg == run.msg) => place(run)

    // The superclass would throw for a container that it has let go, and then forget all of them.
    case NeedWork(_: WarmedData) if !freePool.contains(sender()) && !busyPool.contains(sender()) =>
      processBufferOrFeed()
    case message @ NeedWork(data) =>
      stock(message)
      guarded(ledger.freed(sender()))
      takeClaims(sender()).foreach(ahead(_))
      // A stem cell that has become ready can be taken or evicted.
      if (data.isInstanceOf[PreWarmedData] && hasQueue) processBufferOrFeed()

    case message @ (ContainerRemoved(_) | RescheduleJob) =>
      guarded(ledger.gone(sender(), Loss.DESTROYED, null))
      stock(message)
      takeClaims(sender()).foreach(self ! _)

    case WhiskRankProxy.HasPaused => guarded(ledger.paused(sender()))
    case Obey(command)            => guarded(follower.obey(command))
    case Prepare(command, job)    => guarded(prepare(command, job))
    case Refuse(refusal)          => follower.refuse(refusal)
    case Tick =>
      guarded(follower.tick())
      guarded(makeUpStemCells())
    case Watch                                 => guarded(link.watch())
    case message if stock.isDefinedAt(message) => stock(message)
  }

  override def createContainer(memory: ByteSize): (ActorRef, ContainerData) = {
    val created = super.createContainer(memory)
    started = Some(created._1)
    created
  }

  override def takePrewarmContainer(
    action: ExecutableWhiskAction
  ): Option[(ActorRef, ContainerData)] = {
    val taken = super.takePrewarmContainer(action)
    started = taken.map(_._1)
    taken
  }

  /** The superclass calls it for the victims of its own rule. */
  override def removeContainer(victim: ActorRef): Unit = {
    guarded(ledger.gone(victim, Loss.EVICTED, placing.orNull))
    remove(victim)
  }

  override def hasQueue: Boolean = runBuffer.nonEmpty

  override def isIdle(container: ActorRef): Boolean =
    prewarmedPool.contains(container) || freePool.get(container).exists {
      case warm: WarmedData => warm.activeActivationCount == 0
      case _                => false
    }

  override def remove(container: ActorRef): Unit = {
    prewarmedPool -= container
    super.removeContainer(container)
  }

  override def resume(container: ActorRef): Unit = container ! WhiskRankProxy.Resume

  /** For a call whose turn it is. */
  private def place(run: Run): Unit = {
    val callId = run.msg.activationId.asString
    val settings = initSettingsOf(run)
    placing = guarded(describe(run))
    started = None
    placing.foreach(action => guarded(follower.dropOutdated(action, settings)))
    val warm = warmFor(run)
    val claimed =
      if (warm.isDefined || hasQueue) None
      else placing.flatMap(action => guarded(follower.claim(action, settings, callId)))
    (warm, claimed) match {
      case (Some(container), _) =>
        runIn(container, run)
        placing.foreach(action => guarded(ledger.used(container, action, settings, callId)))
      case (_, Some(container)) =>
        claims += container -> (claims.getOrElse(container, Vector.empty) :+ run)
      case _ =>
        if (!hasStemCellFor(run.action))
          placing.foreach(action => guarded(follower.makeRoom(action)))
        stock(run)
        for (container <- started; action <- placing)
          guarded(ledger.started(container, action, settings, callId))
    }
  }

  /**
   * Under a keeper it is the one that was last used, so that the others can age. As in the
   * superclass, a call joins a container that is starting only if no other has a slot.
   */
  private def warmFor(run: Run): Option[ActorRef] = {
    def among(pool: Map[ActorRef, ContainerData]): Option[ActorRef] =
      ContainerPool.schedule(run.action, run.msg.user.namespace.name, pool).map(_._1)
    def isWarm(copy: ActorRef): Boolean = freePool.get(copy).exists { data =>
      data.isInstanceOf[WarmedData] && among(Map(copy -> data)).isDefined
    }
    placing
      .filter(_ => follower.isFollowing)
      .flatMap(ledger.copiesOf(_).toArray(Array.empty[ActorRef]).find(isWarm))
      .orElse(among(freePool))
  }

  /** The superclass takes any container that fits, so it is shown only this one. */
  private def runIn(container: ActorRef, run: Run): Unit = {
    val others = freePool - container
    freePool = Map(container -> freePool(container))
    try stock(run)
    finally freePool = others ++ freePool
  }

  /** A call that has waited for its container does not go behind those that have queued since. */
  private def ahead(run: Run): Unit = {
    val queued = runBuffer
    runBuffer = Queue.empty
    try place(run)
    finally runBuffer = queued ++ runBuffer
  }

  private def takeClaims(container: ActorRef): Seq[Run] = {
    val runs = claims.getOrElse(container, Vector.empty)
    claims -= container
    runs
  }

  private def prepare(command: PoolCommand, job: Run): Unit = {
    val action = describe(job)
    val tags = java.util.Arrays.asList(instance.tags.toArray: _*)
    val takesStemCell = command.takesStemCell && hasStemCellFor(job.action)
    def start(): ActorRef = {
      val cell = if (takesStemCell) takePrewarmContainer(job.action) else None
      val (container, data) = cell.getOrElse(createContainer(action.memoryMb.MB))
      freePool -= container
      busyPool += container -> data.nextRun(job)
      container ! WhiskRankProxy.Prepare(job)
      container
    }
    if (action.wishes.forbidsPreparing || !action.wishes.permits(tags))
      follower.refuse(Refusal.FORBIDDEN)
    else follower.prepare(command, action, initSettingsOf(job), takesStemCell, () => start())
  }

  /** An exception would restart the pool without its containers. None stands for null too. */
  private def guarded[Result](step: => Result): Option[Result] =
    try Option(step)
    catch {
      case NonFatal(error) =>
        log.warn(s"internal error: ${Reporter.describe(error)}")
        None
    }
}

private[core] object WhiskRankPool {

  /** The command is null if it was malformed. */
  final case class Obey(command: PoolCommand)
  final case class Prepare(command: PoolCommand, job: Run)
  final case class Refuse(refusal: Refusal)
  private case object Tick
  private case object Watch

  def props(
    parts: WhiskRankStockParts,
    instance: InvokerInstanceId,
    poolConfig: ContainerPoolConfig,
    link: InvokerLink,
    log: Log
  )(implicit config: WhiskConfig, logging: Logging): Props =
    Props(new WhiskRankPool(parts, instance, poolConfig, link, log))

  private def describe(run: Run): Action = {
    val action = run.action
    WhiskRankActions.describe(
      action.fullyQualifiedName(false),
      action.rev,
      run.msg.user,
      action.limits,
      action.exec.kind,
      action.exec.pull,
      WhiskRankActions.wishesOf(action.annotations, None)
    )
  }

  private def initSettingsOf(run: Run): AnyRef =
    (WhiskRankActions.initArgumentsOf(run.msg), run.msg.user.authkey.toEnvironment)
}

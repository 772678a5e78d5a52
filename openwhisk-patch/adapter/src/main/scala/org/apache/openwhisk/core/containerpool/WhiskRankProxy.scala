package org.apache.openwhisk.core.containerpool

import scala.concurrent.duration._
import scala.concurrent.{ExecutionContext, Future, Promise}
import scala.util.Try

import java.time.Instant

import org.apache.openwhisk.common.{Logging, TransactionId}
import org.apache.openwhisk.core.WhiskRankEra._
import org.apache.openwhisk.core.ack.ActiveAck
import org.apache.openwhisk.core.database.UserContext
import org.apache.openwhisk.core.entity._
import org.apache.openwhisk.core.invoker.WhiskRankStockParts
import org.apache.openwhisk.core.{ConfigKeys, WhiskConfig}
import pureconfig.generic.auto._
import pureconfig.loadConfigOrThrow
import spray.json.JsObject

/**
 * The stock proxy of one container, which can also prepare it and resume it without a call. It has
 * no idle timeout, since its pool sees to that.
 */
private[containerpool] trait WhiskRankProxy extends ContainerProxy {
  import WhiskRankProxy._

  protected def preparation: Preparation

  private var isResuming = false

  setStateTimeout(Paused, None)

  // Any message that it handles starts the grace anew.
  when(Ready) { case Event(Resume, _) => stay() }
  when(Paused) { case Event(Resumed(_), _) => goto(Ready) }
  onTransition { case _ -> Paused => context.parent ! HasPaused }

  override def receive: Receive = {
    // In any other state the job would be sent back to the pool, which would take it for a call.
    case Prepare(job) =>
      if (stateName == Uninitialized || stateName == Started) {
        preparation.id = Some(job.msg.activationId)
        super.receive(job)
      }
    case resumed @ Resumed(outcome) =>
      isResuming = false
      super.receive(resumed)
      outcome.failed.foreach(error => super.receive(ActorStatus.Failure(error)))
    // The stock states are sealed, and each of those that wait takes every message.
    case _ if isResuming => stash()
    case Resume if stateName == Paused =>
      isResuming = true
      stateData.getContainer.foreach(
        _.resume()(TransactionId.invokerNanny).onComplete(self ! Resumed(_))
      )
    case Resume if stateName != Ready && stateName != Pausing =>
    case message                                              => super.receive(message)
  }

  /** The stock code works out what `/init` is sent, and is then stopped before `/run`. */
  override def initializeAndRun(container: Container, job: Run, reschedule: Boolean)(implicit
    tid: TransactionId
  ): Future[WhiskActivation] =
    if (!preparation.is(job.msg.activationId)) super.initializeAndRun(container, job, reschedule)
    else {
      val initOnly = new InitOnly(container)(ac, logging, ec)
      super.initializeAndRun(initOnly, job, reschedule)
      initOnly.done.future.map { interval =>
        val data = WarmedData(container, job.msg.user.namespace.name, job.action, Instant.now, 1)
        self ! InitCompleted(data)
        // The superclass wants one, and does nothing with it.
        ContainerProxy.constructWhiskActivation(
          job,
          None,
          interval,
          false,
          ActivationResponse.success()
        )
      }
    }
}

private[containerpool] object WhiskRankProxy {
  final case class Prepare(job: Run)
  case object Resume
  private final case class Resumed(outcome: Try[Unit])

  /** To the pool. */
  case object HasPaused

  /** The type of the first argument differs between releases, so it is left to be inferred. */
  def props(parts: WhiskRankStockParts, instance: InvokerInstanceId, pool: ContainerPoolConfig)(
    implicit
    config: WhiskConfig,
    log: Logging
  ): Props = Props[ContainerProxy] {
    val own = new Preparation
    new ContainerProxy(
      parts.containerFactory.createContainer,
      own.withoutItsAck(parts.ack),
      own.withoutItsRecord(parts.store),
      parts.collectLogs,
      instance,
      pool,
      healthCheck,
      ContainerProxy.activationErrorLogging,
      ContainerProxy.timeouts.idleContainer,
      ContainerProxy.timeouts.pauseGrace,
      None
    ) with WhiskRankProxy {
      override protected def preparation: Preparation = own
    }
  }

  private val healthCheck =
    loadConfigOrThrow[ContainerProxyHealthCheckConfig](ConfigKeys.containerProxyHealth)

  /** A container that cannot be created is acknowledged and recorded as a failed call. */
  final class Preparation {
    @volatile var id: Option[ActivationId] = None

    def is(activationId: ActivationId): Boolean = id.contains(activationId)

    def withoutItsAck(ack: ActiveAck): ActiveAck =
      (tid, activation, isBlocking, controller, user, message) =>
        if (is(activation.activationId)) Future.unit
        else ack(tid, activation, isBlocking, controller, user, message)

    def withoutItsRecord(store: WhiskRankStockParts.Store): WhiskRankStockParts.Store =
      (tid: TransactionId, activation: WhiskActivation, isBlocking: Boolean, user: UserContext) =>
        if (is(activation.activationId)) Future.unit else store(tid, activation, isBlocking, user)
  }

  /**
   * Passes `/init` on to a container, and then fails in the one way after which the stock code
   * neither runs, acknowledges nor records anything.
   */
  private final class InitOnly(real: Container)(implicit
    protected val as: ActorSystem,
    protected val logging: Logging,
    protected val ec: ExecutionContext
  ) extends Container {
    val done: Promise[Interval] = Promise()

    override protected val id: ContainerId = real.containerId
    override protected[core] val addr: ContainerAddress = real.addr

    override def logs(limit: ByteSize, waitForSentinel: Boolean)(implicit transid: TransactionId) =
      real.logs(limit, waitForSentinel)

    override def initialize(
      initializer: JsObject,
      timeout: FiniteDuration,
      maxConcurrent: Int,
      entity: Option[WhiskAction]
    )(implicit transid: TransactionId): Future[Interval] = {
      done.completeWith(real.initialize(initializer, timeout, maxConcurrent, entity))
      Future.failed(ContainerHealthError(transid, "only prepared"))
    }
  }
}

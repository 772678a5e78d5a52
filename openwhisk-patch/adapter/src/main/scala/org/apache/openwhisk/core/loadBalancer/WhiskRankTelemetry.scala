package org.apache.openwhisk.core.loadBalancer

import kamon.metric.MeasurementUnit
import org.apache.openwhisk.common.{LogMarkerToken, Logging, MetricEmitter, TransactionId}
import whiskrank.bridge.placement.Decision
import whiskrank.bridge.telemetry.{Counter, Fallback, Telemetry}

/** Sends the bridge's messages to the controller's log, and its counters to its metrics. */
private[loadBalancer] class WhiskRankTelemetry(logging: Logging) extends Telemetry {
  private val LogSource = "WhiskRank"

  // The bridge's reference.conf gives the histogram its buckets by this name.
  private val decisionTime =
    LogMarkerToken("loadbalancer", "whiskrankDecision", "time")(MeasurementUnit.time.nanoseconds)
  private val held = LogMarkerToken("loadbalancer", "whiskrankHeld", "calls")(MeasurementUnit.none)

  def record(decision: Decision): Unit =
    decision.answerNanos.ifPresent(MetricEmitter.emitHistogramMetric(decisionTime, _))

  override def heldCalls(count: Int): Unit = MetricEmitter.emitGaugeMetric(held, count.toLong)

  override def info(message: String): Unit =
    logging.info(LogSource, message)(TransactionId.loadbalancer)

  override def warn(message: String): Unit =
    logging.warn(LogSource, message)(TransactionId.loadbalancer)

  override def count(counter: Counter, increase: Long): Unit = {
    val (metric, tag) = counter match {
      case _: Fallback => ("whiskrankFallback", "reason")
      case _           => ("whiskrank", "kind")
    }
    // OpenWhisk uses the tag if Kamon's tags are on, and otherwise puts the label in the name.
    val token = LogMarkerToken(
      "loadbalancer",
      metric,
      "counter",
      Some(counter.label),
      Map(tag -> counter.label)
    )(MeasurementUnit.none)
    MetricEmitter.emitCounterMetric(token, increase)
  }
}

package org.apache.openwhisk.core.loadBalancer

import java.time.Duration
import java.util.concurrent.Executors
import java.util.concurrent.TimeUnit.SECONDS
import java.util.function.Supplier
import java.util.{Collections, Properties}

import scala.util.control.NonFatal

import org.apache.kafka.clients.consumer.{ConsumerConfig, KafkaConsumer}
import org.apache.kafka.common.TopicPartition
import org.apache.kafka.common.serialization.ByteArrayDeserializer
import org.apache.openwhisk.connector.kafka.KafkaConfiguration
import org.apache.openwhisk.core.controller.Controller
import org.apache.openwhisk.core.{ConfigKeys, WhiskConfig}
import pureconfig.loadConfigOrThrow
import whiskrank.bridge.telemetry.Telemetry

/**
 * Names the cluster by the offset and the time of the oldest ping in its health topic. Every
 * controller of a cluster finds the same ping, and nothing has to be stored. Host names and Kafka's
 * cluster id would not do: two copies of one Compose file have the same.
 */
private[loadBalancer] class WhiskRankClusterMark private (config: WhiskConfig, log: Telemetry)
    extends Supplier[String] {

  private val Timeout = Duration.ofSeconds(5)
  private val topic = Controller.topicPrefix + "health"

  /** It joins no group and fetches no record. */
  private lazy val consumer = {
    val settings = new Properties
    Seq(ConfigKeys.kafkaCommon, ConfigKeys.kafkaConsumer)
      .flatMap(key =>
        KafkaConfiguration.configMapToKafkaConfig(loadConfigOrThrow[Map[String, String]](key))
      )
      .foreach { case (name, value) => settings.setProperty(name, value) }
    settings.setProperty(ConsumerConfig.BOOTSTRAP_SERVERS_CONFIG, config.kafkaHosts)
    settings.setProperty(ConsumerConfig.CLIENT_ID_CONFIG, s"whiskrank-$topic")
    new KafkaConsumer(settings, new ByteArrayDeserializer, new ByteArrayDeserializer)
  }

  @volatile private var mark: Option[String] = None
  private var hasWarned = false

  /** Null until the first ping. It changes when Kafka deletes old pings. */
  override def get(): String = mark.orNull

  private def refresh(): Unit =
    try {
      val partition = new TopicPartition(topic, 0)
      val found =
        consumer.offsetsForTimes(Collections.singletonMap(partition, Long.box(0L)), Timeout)
      Option(found.get(partition)).foreach(ping => mark = Some(s"${ping.offset}@${ping.timestamp}"))
    } catch {
      case NonFatal(error) =>
        if (mark.isEmpty && !hasWarned) {
          hasWarned = true
          log.warn(
            s"cannot yet tell this cluster from another by $topic (${error.getClass.getName})"
          )
        }
    }
}

private[loadBalancer] object WhiskRankClusterMark {
  private val RefreshSeconds = 2L

  /**
   * Reads the mark once before it returns, so that a second cluster on the prefix is recognised
   * before it sends an event.
   */
  def start(config: WhiskConfig, log: Telemetry): Supplier[String] = {
    val mark = new WhiskRankClusterMark(config, log)
    mark.refresh()
    val timer = Executors.newSingleThreadScheduledExecutor { (body: Runnable) =>
      val thread = new Thread(body, "whiskrank-cluster-mark")
      thread.setDaemon(true)
      thread
    }
    timer.scheduleWithFixedDelay(() => mark.refresh(), RefreshSeconds, RefreshSeconds, SECONDS)
    mark
  }
}

package org.apache.openwhisk.core.loadBalancer

import java.nio.charset.StandardCharsets.UTF_8
import java.util.Arrays

import scala.concurrent.duration.FiniteDuration
import scala.util.control.NonFatal

import org.apache.openwhisk.core.connector.{MessageConsumer, PingMessage}
import org.apache.openwhisk.core.entity.InvokerInstanceId
import whiskrank.bridge.Bridge

/** The health topic's consumer. It tells the bridge of each poll, and changes no message. */
private[loadBalancer] class WhiskRankPingConsumer(
  consumer: MessageConsumer,
  bridge: Bridge,
  onPing: InvokerInstanceId => Unit
) extends MessageConsumer {

  override val maxPeek: Int = consumer.maxPeek

  override def peek(
    duration: FiniteDuration,
    retry: Int
  ): Iterable[(String, Int, Long, Array[Byte])] = {
    val records = reportingFailure(consumer.peek(duration, retry))
    val senders = records.toList
      .flatMap { case (_, _, _, bytes) =>
        Option(bytes).flatMap(ping => PingMessage.parse(new String(ping, UTF_8)).toOption)
      }
      .map(_.instance)
    val ids = senders.map(sender => Int.box(sender.toInt))
    bridge.pingsRead(Arrays.asList(ids: _*), records.size >= maxPeek)
    senders.foreach(onPing)
    records
  }

  override def commit(retry: Int): Unit = reportingFailure(consumer.commit(retry))

  override def close(): Unit = consumer.close()

  private def reportingFailure[Result](step: => Result): Result =
    try step
    catch {
      case NonFatal(error) =>
        bridge.pingsUnreadable()
        throw error
    }
}

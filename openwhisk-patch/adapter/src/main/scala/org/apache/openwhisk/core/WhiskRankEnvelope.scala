package org.apache.openwhisk.core

import java.nio.charset.StandardCharsets.UTF_8

import scala.util.Try

import org.apache.openwhisk.core.connector.{ActivationMessage, Message}
import spray.json._

/**
 * A command to prepare a container, on its way through an invoker's topic. `call` says for whom.
 * A stock invoker cannot read it, so it can never take it for a call and run `main()`.
 */
private[core] final case class WhiskRankEnvelope(command: String, call: ActivationMessage)
    extends Message {
  override def serialize: String =
    s"""${WhiskRankEnvelope.Opening}${JsString(command).compactPrint},"call":${call.serialize}}"""

  /** A failure to send is logged with this, and the call holds a key. */
  override def toString: String = s"the preparation of ${call.action.asString}"
}

private[core] object WhiskRankEnvelope {
  private val Opening = """{"whiskrank":"""
  private val OpeningBytes = Opening.getBytes(UTF_8)

  def isIn(bytes: Array[Byte]): Boolean = bytes.startsWith(OpeningBytes)

  def parse(bytes: Array[Byte]): Option[WhiskRankEnvelope] =
    Try(new String(bytes, UTF_8).parseJson.asJsObject.getFields("whiskrank", "call")).collect {
      case Seq(JsString(command), call) =>
        WhiskRankEnvelope(command, ActivationMessage.serdes.read(call))
    }.toOption
}

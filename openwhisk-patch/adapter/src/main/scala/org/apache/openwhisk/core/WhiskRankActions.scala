package org.apache.openwhisk.core

import java.util.Arrays

import org.apache.openwhisk.core.connector.ActivationMessage
import org.apache.openwhisk.core.entity._
import spray.json._
import whiskrank.bridge.protocol.{Action, Wishes}

/** Describes actions to the bridge, alike in a controller and in an invoker. */
private[core] object WhiskRankActions {
  def wishesOf(annotations: Parameters, content: Option[JsValue]): Wishes = {
    val parameters = content.collect { case JsObject(fields) => fields }
    Wishes.read(
      name => annotations.get(name).map(plain).orNull,
      name => parameters.flatMap(_.get(name)).map(plain).orNull
    )
  }

  /** Picks fields one by one, because the caller's identity also holds the API key. */
  def describe(
    name: FullyQualifiedEntityName,
    revision: DocRevision,
    caller: Identity,
    limits: ActionLimits,
    kind: String,
    isBlackbox: Boolean,
    wishes: Wishes
  ): Action =
    new Action(
      name.asString,
      Option(revision.asString).getOrElse(""),
      caller.namespace.name.asString,
      limits.memory.megabytes,
      limits.timeout.duration.toMillis,
      limits.concurrency.maxConcurrent,
      isBlackbox,
      kind,
      wishes
    )

  /** The call's parameters that go to `/init`. */
  def initArgumentsOf(msg: ActivationMessage): Map[String, JsValue] = msg.content match {
    case Some(JsObject(fields)) if msg.initArgs.nonEmpty =>
      fields.filter { case (name, _) => msg.initArgs(name) }
    case _ => Map.empty
  }

  /**
   * Converts a JSON value to Java's types, only one level deep, however far a caller has nested it.
   */
  private def plain(value: JsValue): AnyRef = value match {
    case JsArray(items) => Arrays.asList(items.map(scalar).toArray[AnyRef]: _*)
    case JsNull         => null
    case _              => scalar(value)
  }

  private def scalar(value: JsValue): AnyRef = value match {
    case JsString(text)   => text
    case JsNumber(number) => number.bigDecimal
    case JsBoolean(flag)  => Boolean.box(flag)
    case other            => other
  }
}

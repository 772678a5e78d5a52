package org.apache.openwhisk.core

/** The actor library of Akka-era OpenWhisk, under the names that the adapter uses. */
private[core] object WhiskRankEra {
  type Actor = akka.actor.Actor
  type ActorIdentity = akka.actor.ActorIdentity
  type ActorRef = akka.actor.ActorRef
  type ActorRefFactory = akka.actor.ActorRefFactory
  type ActorSystem = akka.actor.ActorSystem
  type Props = akka.actor.Props

  val HttpServerSettings = "akka.http.server"

  val CoordinatedShutdown = akka.actor.CoordinatedShutdown
  val Done = akka.Done
  val Identify = akka.actor.Identify
  val Props = akka.actor.Props
  val ActorStatus = akka.actor.Status
  val StatusCodes = akka.http.scaladsl.model.StatusCodes
}

package org.apache.openwhisk.core

/** The actor library of Pekko-era OpenWhisk, under the names that the adapter uses. */
private[core] object WhiskRankEra {
  type Actor = org.apache.pekko.actor.Actor
  type ActorIdentity = org.apache.pekko.actor.ActorIdentity
  type ActorRef = org.apache.pekko.actor.ActorRef
  type ActorRefFactory = org.apache.pekko.actor.ActorRefFactory
  type ActorSystem = org.apache.pekko.actor.ActorSystem
  type Props = org.apache.pekko.actor.Props

  val HttpServerSettings = "pekko.http.server"

  val CoordinatedShutdown = org.apache.pekko.actor.CoordinatedShutdown
  val Done = org.apache.pekko.Done
  val Identify = org.apache.pekko.actor.Identify
  val Props = org.apache.pekko.actor.Props
  val ActorStatus = org.apache.pekko.actor.Status
  val StatusCodes = org.apache.pekko.http.scaladsl.model.StatusCodes
}

package org.apache.openwhisk.core.loadBalancer

import scala.util.{Properties, Try}

import org.apache.openwhisk.core.WhiskConfig
import org.apache.openwhisk.core.entitlement.EntitlementSpiProvider
import org.apache.openwhisk.core.WhiskRankEra.ActorSystem
import org.apache.openwhisk.spi.TypesafeConfigClassResolver
import whiskrank.bridge.peers.Installation
import whiskrank.bridge.telemetry.Telemetry

/** Describes the running controller, from the sources that the controller itself reads. */
private[loadBalancer] object WhiskRankInstallation {
  def apply(config: WhiskConfig, system: ActorSystem, log: Telemetry): Installation = {
    val actors = if (system.getClass.getName.startsWith("akka.")) "akka" else "pekko"
    val scalaVersion = Properties.versionNumberString.split('.').take(2).mkString(".")
    new Installation(
      s"$actors-$scalaVersion",
      TypesafeConfigClassResolver.getClassNameForType[EntitlementSpiProvider],
      numberOrNull(config.actionInvokePerMinuteLimit),
      numberOrNull(config.actionInvokeConcurrentLimit),
      WhiskRankClusterMark.start(config, log)
    )
  }

  private def numberOrNull(text: String): Integer = Try(Integer.valueOf(text)).toOption.orNull
}

package org.apache.openwhisk.core

import org.apache.openwhisk.core.WhiskRankEra.ActorSystem
import whiskrank.bridge.settings.{InvalidSettingsException, Settings}

private[core] object WhiskRankSettings {

  /**
   * Prints to stderr and exits on bad settings. An exception would leave a JVM that runs and serves
   * nothing, and OpenWhisk's asynchronous log could lose the message.
   */
  def orExit(system: ActorSystem): Settings =
    try Settings.from(system.settings.config)
    catch {
      case invalid: InvalidSettingsException =>
        System.err.println(s"WhiskRank cannot start: ${invalid.getMessage}")
        sys.exit(1)
    }
}

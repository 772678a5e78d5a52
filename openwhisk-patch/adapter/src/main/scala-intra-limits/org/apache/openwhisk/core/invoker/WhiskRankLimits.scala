package org.apache.openwhisk.core.invoker

/** From 2.0.0 on, the type of the last parameter of an invoker's provider. */
private[invoker] object WhiskRankLimits {
  type Config = org.apache.openwhisk.core.entity.IntraConcurrencyLimitConfig
}

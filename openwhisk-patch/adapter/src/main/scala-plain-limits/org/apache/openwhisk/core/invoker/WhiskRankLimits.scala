package org.apache.openwhisk.core.invoker

/** Before 2.0.0, the type of the last parameter of an invoker's provider. */
private[invoker] object WhiskRankLimits {
  type Config = org.apache.openwhisk.core.entity.ConcurrencyLimitConfig
}

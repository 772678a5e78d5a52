#!/usr/bin/env bash
# Starts the controller with the plugin, or without it on the class path. The argument is its id.
set -euo pipefail

case $WHISKRANK_BALANCER in
  whiskrank)
    mkdir -p /controller/ext-lib
    cp /whiskrank/whiskrank-plugin.jar /controller/ext-lib/
    balancer=WhiskRankBalancer
    ;;
  stock) balancer=ShardingContainerPoolBalancer ;;
  *)
    echo "error: WHISKRANK_BALANCER: expected whiskrank or stock (got $WHISKRANK_BALANCER)" >&2
    exit 1
    ;;
esac
export CONFIG_whisk_spi_LoadBalancerProvider=org.apache.openwhisk.core.loadBalancer.$balancer

exec bash /whiskrank/start-openwhisk.sh "${1:-0}"

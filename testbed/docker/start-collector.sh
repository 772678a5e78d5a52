#!/usr/bin/env bash
# Starts replica N of the service as the collector of invoker N - 1.
set -euo pipefail

replica=$(testbed replica)
id=$((replica - 1))
# shellcheck source=/dev/null
source "/plan/invoker$id.env"

export WHISKRANK_INVOKER_ID=$id WHISKRANK_CGROUP=$CGROUP WHISKRANK_CORES=$CORES
[[ -z $CGROUP ]] || export WHISKRANK_CGROUP_MEMORY_MB=$MEMORY_MB

# Each is one value for all invokers, or one for each with ";" between them.
for name in WHISKRANK_{HARDWARE,ZONE,NODE,PRICE,IDLE_WATTS,BUSY_WATTS}; do
  export "$name=$(cut -d ';' -f "$replica" <<<"${!name-}")"
done
exec whiskrank collector

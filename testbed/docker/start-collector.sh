#!/usr/bin/env bash
# Starts replica N of the service as the collector of invoker N - 1.
set -euo pipefail

replica=$(testbed replica)
id=$((replica - 1))
# shellcheck source=/dev/null
source "/plan/invoker$id.env"

export WHISKRANK_INVOKER_ID=$id WHISKRANK_CGROUP=$CGROUP WHISKRANK_CORES=$CORES
[[ -n $CGROUP ]] || unset WHISKRANK_CGROUP_MEMORY_MB
exec whiskrank collector

#!/usr/bin/env bash
# Starts replica N of the service as invoker N - 1, with the CPU and memory of the host's plan.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

replica=$(timeout 60 docker inspect "$HOSTNAME" \
  --format '{{index .Config.Labels "com.docker.compose.container-number"}}')
id=$((replica - 1))

[[ -e /plan/invoker$id.env ]] || fail "invoker $id has no plan; scale with WHISKRANK_INVOKERS"
# shellcheck source=/dev/null
source "/plan/invoker$id.env"
export CONFIG_whisk_containerPool_userMemory=${MEMORY_MB}m
# The image's start script drops the empty ones.
export CONFIG_whisk_containerFactory_containerArgs_extraArgs_cgroupParent_0=$CGROUP_PARENT
export CONFIG_whisk_containerFactory_containerArgs_extraArgs_cpusetCpus_0=$CORES
export CONFIG_whisk_containerFactory_containerArgs_extraArgs_label_0=$LABEL
tags=$(cut -d ';' -f "$replica" <<<"${WHISKRANK_INVOKER_TAGS-}")
export CONFIG_whisk_invoker_resource_tags=${tags// /}
cells=$(sed -E 's/([0-9]+) *x *([0-9]+)/{"initialCount": \1, "memory": "\2 MB"}/gi' \
  <<<"${WHISKRANK_STEM_CELLS-}")
export RUNTIMES_MANIFEST=${RUNTIMES_MANIFEST/'"stemCells": []'/\"stemCells\": [$cells]}

exec bash /whiskrank/run-invoker.sh "$id"

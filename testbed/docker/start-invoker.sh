#!/usr/bin/env bash
# Starts replica N of the service as invoker N - 1, with the CPU that the host service planned.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

own=$(timeout 60 docker inspect "$HOSTNAME" \
  --format '{{.Id}} {{index .Config.Labels "com.docker.compose.container-number"}}')
read -r container replica <<<"$own"
id=$((replica - 1))

[[ -e /plan/invoker$id.env ]] || fail "invoker $id has no plan; scale with WHISKRANK_INVOKERS"
# shellcheck source=/dev/null
source "/plan/invoker$id.env"
# The image's start script drops the empty ones.
export CONFIG_whisk_containerFactory_containerArgs_extraArgs_cgroupParent_0=$CGROUP_PARENT
export CONFIG_whisk_containerFactory_containerArgs_extraArgs_cpusetCpus_0=$CORES
export CONFIG_whisk_containerFactory_containerArgs_extraArgs_label_0=$LABEL
tags=$(cut -d ';' -f "$replica" <<<"${WHISKRANK_INVOKER_TAGS-}")
export CONFIG_whisk_invoker_resource_tags=${tags// /}

# An invoker that cannot read a container's log destroys the container after every call.
[[ -d /containers/$container ]] ||
  fail "WHISKRANK_DOCKER_ROOT: set it to $(timeout 60 docker info --format '{{.DockerRootDir}}')"

# An invoker deletes the containers that carry its name, so testbeds must not share one.
exec bash /whiskrank/start-openwhisk.sh --id "$id" --uniqueName "${WHISKRANK_PROJECT}_"

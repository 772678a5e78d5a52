#!/usr/bin/env bash
# Runs an invoker under the id that is the argument, with or without Docker's data folder.
set -euo pipefail

# An invoker reads each container's address and log from Docker's files, and destroys a container
# whose log it cannot read. Docker Desktop under WSL 2 mounts an empty folder in their place.
container=$(timeout 60 docker inspect "$HOSTNAME" --format '{{.Id}}')
if [[ ! -d /containers/$container ]]; then
  root=$(timeout 60 docker info --format '{{.DockerRootDir}}')
  echo "warning: Docker's files are not in /containers, so this invoker asks the docker command," \
    "which is slower. On Linux, set WHISKRANK_DOCKER_ROOT to $root" >&2
  export CONFIG_whisk_spi_LogStoreProvider=org.apache.openwhisk.core.containerpool.docker.DockerCliLogStoreProvider
  # The invoker looks here before it looks in /usr/local/bin.
  install -m 755 /whiskrank/docker-without-files.sh /usr/bin/docker
fi

# The list has a word for each invoker, and its last holds for the rest. FPC's invokers get no list.
IFS='; ' read -ra choices <<<"${WHISKRANK_INVOKER_PLUGIN-}"
if ((${#choices[@]} > 0)); then
  case ${choices[$1]:-${choices[-1]}} in
    on)
      install -D -m 644 /whiskrank/whiskrank-plugin.jar /invoker/ext-lib/whiskrank-plugin.jar
      provider=WhiskRankInvoker
      ;;
    off) provider=InvokerReactive ;;
    *)
      echo "error: WHISKRANK_INVOKER_PLUGIN: expected on or off (got $WHISKRANK_INVOKER_PLUGIN)" >&2
      exit 1
      ;;
  esac
  export CONFIG_whisk_spi_InvokerProvider=org.apache.openwhisk.core.invoker.$provider
fi

# An invoker deletes every container whose name contains wsk<uniqueName><id>_. No project's name has
# capitals, so with one on each side that text is in the name of no other testbed's container.
exec bash /whiskrank/start-openwhisk.sh --id "$1" \
  --uniqueName "Testbed_${WHISKRANK_PROJECT}_Invoker"

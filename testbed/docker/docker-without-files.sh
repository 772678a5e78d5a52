#!/usr/bin/env bash
# The docker command of an invoker that cannot read Docker's files. It mends the two commands that
# OpenWhisk then falls back on, and passes on the rest.
set -euo pipefail
docker=${REAL_DOCKER:-/usr/local/bin/docker}

# A runtime ends each call's lines with this mark, on both streams. A crash leaves it out.
last_call() {
  awk '/XXX_THE_END_OF_A_WHISK_ACTIVATION_XXX/ { ended = lines; lines = ""; next }
    { lines = lines $0 "\n" }
    END { printf "%s", (lines == "" ? ended : lines) }'
}

address='^\{\{\.NetworkSettings\.Networks\.(.+)\.IPAddress\}\}$'
if [[ ${1-} == inspect && ${3-} =~ $address ]]; then
  # OpenWhisk's template cannot be parsed if the network's name has a hyphen.
  exec "$docker" inspect --format \
    "{{(index .NetworkSettings.Networks \"${BASH_REMATCH[1]}\").IPAddress}}" "${@:4}"
elif [[ ${1-} == logs ]]; then
  # OpenWhisk asks by whole seconds and keeps the first call that it finds, which may be an earlier
  # one, and it drops the standard error. Each line begins with its time, so sorting merges them.
  { { "$docker" "$@" | last_call; } 2>&1 >&3 | last_call; } 3>&1 | LC_ALL=C sort
else
  exec "$docker" "$@"
fi

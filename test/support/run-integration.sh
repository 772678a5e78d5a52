#!/usr/bin/env bash
# The tests that start servers of their own: Jest's, which take this script's arguments, and then
# the plugin's. scripts/install-test-servers.sh installs what they need.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/../.."

cache=${XDG_CACHE_HOME:-$HOME/.cache}/whiskrank
export PATH=$PWD/node_modules/.bin:$cache/jdk/bin:$PATH:$cache/redis/bin:$cache/maven/bin
for program in redis-server java mvn; do
  if ! command -v "$program" >/dev/null; then
    echo "$program is missing. Run scripts/install-test-servers.sh first." >&2
    exit 1
  fi
done

jest "$@" --selectProjects integration
mvn -B -f openwhisk-patch/pom.xml verify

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

maven='mvn -B -f openwhisk-patch/pom.xml'
if (($# > 0)); then
  jest "$@" --selectProjects integration --runInBand
  exec $maven verify
fi

# The fault suite measures times and runs dist/, which another test rebuilds, so it comes after
# those. It and the plugin's tests mostly wait, and both find the plugin compiled.
scripts/together.sh "$maven -q test-compile" \
  'jest --maxWorkers=2 --selectProjects integration --testPathIgnorePatterns test/faults/'
scripts/together.sh "$maven verify" 'jest test/faults/ --selectProjects integration'

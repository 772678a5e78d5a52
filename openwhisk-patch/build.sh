#!/usr/bin/env bash
# Builds the plugin for the controller and the invoker of one OpenWhisk; see docs/installing.md.
set -euo pipefail
shopt -s nullglob

usage() {
  cat <<'TEXT'
Usage: build.sh IMAGE_OR_FOLDER [OUT_JAR]

  IMAGE_OR_FOLDER  a controller image, such as openwhisk/controller:ef725a6,
                   or a folder that holds the jars of its /controller/lib
  OUT_JAR          where to write the plugin (default: target/whiskrank-plugin.jar,
                   beside this script)

The one jar serves that controller, and the invoker of the same version.
Needs a JDK (11 or later) and Maven, and Docker for an image.
TEXT
}

fail() {
  echo "build.sh: $*" >&2
  exit 1
}

clean_up() {
  if [[ -n $container ]]; then docker rm --volumes "$container" >/dev/null || true; fi
  rm -rf "$work"
}

# Sets lib to a folder of the controller's jars.
find_jars() {
  if [[ -d $target ]]; then
    lib=$(cd -- "$target" && pwd)
    return
  fi
  [[ ! -e $target && $target != [/.~-]* ]] || fail "$target is not a folder or an image's name"
  command -v docker >/dev/null ||
    fail "$target is not a folder, and there is no docker command to read it as an image"
  # The container never starts, but Docker wants a command if the image has none.
  container=$(docker create "$target" true) ||
    fail "$target is not a folder, and Docker could not get an image of that name"
  lib=$work/lib
  docker cp "$container:/controller/lib" "$lib" >&2 ||
    fail "$target has no /controller/lib; name an OpenWhisk controller image"
}

# Sets era, scala and compiler from the name of the actor library's jar, and limits.
detect_controller() {
  local controllers=("$lib"/openwhisk-controller*.jar)
  local actors=("$lib"/akka-actor_*.jar "$lib"/pekko-actor_*.jar)
  ((${#controllers[@]} > 0)) ||
    fail "$target has no openwhisk-controller jar; name a copy of /controller/lib"
  local invokers=("$lib"/openwhisk-invoker*.jar)
  ((${#invokers[@]} > 0)) ||
    fail "$target has no openwhisk-invoker jar; name a copy of the whole /controller/lib"
  ((${#actors[@]} == 1)) ||
    fail "$target must have one akka-actor or pekko-actor jar, and has ${#actors[@]}"

  # 2.0.0 renamed a class. A jar lists its files' names in plain text.
  limits=plain
  if grep -qs IntraConcurrencyLimitConfig "$lib"/openwhisk-common*.jar /dev/null; then limits=intra; fi

  local name=${actors[0]##*/}
  era=${name%%-*}
  scala=${name#*_}
  scala=${scala%%-*}
  # Early patch releases of the compiler predate current JDKs, so a late one does the work.
  # It links against the controller's own scala-library.
  case $scala in
    2.12) compiler=2.12.20 ;;
    2.13) compiler=2.13.16 ;;
    *) fail "$target uses Scala $scala; the plugin supports 2.12 and 2.13" ;;
  esac
}

# Builds in a fresh copy, so that no class compiled for another controller can get in.
build() {
  local module
  cp "$here/pom.xml" "$work/"
  for module in bridge adapter; do
    mkdir -p "$work/$module/src"
    cp "$here/$module/pom.xml" "$work/$module/"
    cp -R "$here/$module/src/main" "$work/$module/src/"
  done
  if ! mvn --batch-mode --no-transfer-progress --file "$work/pom.xml" package \
    "-Dcontroller.lib=$lib" "-Dcontroller.era=$era" "-Dscala.compiler.version=$compiler" \
    "-Dcontroller.limits=$limits" "-Dplugin.builtFor=$era-$scala" >"$work/maven.log" 2>&1; then
    cat "$work/maven.log" >&2
    fail "Maven could not build the plugin for $target; its output is above"
  fi
  grep -A 2 '\.scala:[0-9]*: warning' "$work/maven.log" >&2 || true
}

if [[ ${1-} == -h || ${1-} == --help ]]; then
  usage
  exit 0
fi
if (($# < 1 || $# > 2)) || [[ -z $1 ]]; then
  usage >&2
  exit 2
fi

here=$(cd -- "$(dirname -- "${BASH_SOURCE[0]}")" && pwd)
target=$1
out=${2:-$here/target/whiskrank-plugin.jar}
[[ $out == *.jar && ! -d $out ]] || fail "OUT_JAR must name a .jar file, not $out"
command -v mvn >/dev/null || fail "there is no mvn command; install Maven and a JDK"

container=
work=$(mktemp -d)
trap clean_up EXIT

find_jars
detect_controller
mkdir -p -- "$(dirname -- "$out")" || fail "cannot create the folder of $out"
echo "Building the plugin for $target ($era, Scala $scala)" >&2
build
# The controller may run as another user. A running one keeps the old file, which install unlinks.
install -m 644 -- "$work/adapter/target/whiskrank-plugin.jar" "$out" || fail "cannot write $out"
echo "$out"

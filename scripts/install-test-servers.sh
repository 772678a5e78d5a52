#!/usr/bin/env bash
# Installs what `npm run test:integration` needs and the machine lacks: a JDK, Maven and Redis
# from apt (or else conda-forge), CouchDB from conda-forge, Kafka from Maven Central, and Chromium
# and a C compiler from apt. promtool is unpacked from apt's Prometheus.
# Everything but apt's packages goes under ${XDG_CACHE_HOME:-~/.cache}/whiskrank.
set -euo pipefail

cache=${XDG_CACHE_HOME:-$HOME/.cache}/whiskrank
scripts=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
export PATH=$cache/jdk/bin:$PATH:$cache/redis/bin:$cache/maven/bin:$cache/prometheus/usr/bin
apt_is_updated=

say() { echo "install-test-servers: $*" >&2; }
has() { command -v "$1" >/dev/null; }

# Fails, for the caller to try conda-forge, without apt or the right to use it.
apt_install() {
  local as_root=(env DEBIAN_FRONTEND=noninteractive)
  has apt-get || return 1
  if ((EUID != 0)); then
    sudo -n true 2>/dev/null || return 1
    as_root=(sudo -n "${as_root[@]}")
  fi
  say "installing $1 with apt"
  [[ $apt_is_updated ]] || "${as_root[@]}" apt-get update -qq || return 1
  apt_is_updated=yes
  "${as_root[@]}" apt-get install -y -qq --no-install-recommends "$1" >/dev/null
}

# conda_install FOLDER PACKAGE OTHER_REMEDY
conda_install() {
  if ! has micromamba; then
    say "$2 is missing, and so is micromamba, which would install it from conda-forge."
    say "Put micromamba on the PATH (https://mamba.readthedocs.io) and run this again, or $3."
    exit 1
  fi
  say "installing $2 from conda-forge"
  rm -rf "${cache:?}/$1"
  if ! micromamba create -y -q -p "$cache/$1" --override-channels -c conda-forge "$2" >&2; then
    rm -rf "${cache:?}/$1"
    say "conda-forge could not supply $2. Run this again, or $3."
    exit 1
  fi
}

# need COMMAND APT_PACKAGE FOLDER CONDA_PACKAGE
need() {
  has "$1" || apt_install "$2" ||
    conda_install "$3" "$4" "install $2 yourself (apt is absent, failed or needs a password)"
}

install_couchdb() {
  [[ -x ${WHISKRANK_TEST_COUCHDB_HOME:-$cache/couchdb/lib/couchdb}/bin/couchdb ]] && return
  conda_install couchdb couchdb=3 \
    "set WHISKRANK_TEST_COUCHDB_HOME to a CouchDB 3 folder, such as /opt/couchdb"
}

install_kafka() {
  cmp -s "$scripts/test-kafka.pom.xml" "$cache/kafka/pom.xml" && return
  say "installing Kafka from Maven Central"
  rm -rf "${cache:?}/kafka"
  mvn -B -q -f "$scripts/test-kafka.pom.xml" -DoutputDirectory="$cache/kafka/libs" \
    org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy-dependencies >&2
  # Copied last, so that it marks a whole installation of this very version.
  cp "$scripts/test-kafka.pom.xml" "$cache/kafka/pom.xml"
}

install_chromium() {
  local name
  for name in "${WHISKRANK_TEST_CHROMIUM:-chromium}" chromium-browser google-chrome; do
    has "$name" && return
  done
  apt_install chromium && return
  say "Chromium is missing. Install it, or set WHISKRANK_TEST_CHROMIUM to its path or Chrome's."
  exit 1
}

# Installing the package would also start a server. Newer releases have promtool in one of its own.
install_promtool() {
  has promtool && return
  apt_install promtool 2>/dev/null && return
  say "unpacking promtool"
  mkdir -p "$cache/prometheus"
  (cd "$cache/prometheus" && apt-get download -qq prometheus && dpkg -x ./*.deb . && rm ./*.deb) &&
    has promtool && return
  say "promtool is missing. It comes with Prometheus; put it on the PATH."
  exit 1
}

mkdir -p "$cache"
need javac default-jdk-headless jdk openjdk=17
if [[ $(javac -version 2>&1) =~ javac\ ([0-9]+) ]] && ((BASH_REMATCH[1] < 17)); then
  conda_install jdk openjdk=17 "install a JDK of version 17 or later yourself"
fi
need mvn maven maven maven
need redis-server redis-server redis redis-server
has cc || apt_install build-essential || say "cc is missing. The tests that set Redis's clock need it."
install_couchdb
install_promtool
install_kafka
install_chromium
say "ready"

#!/usr/bin/env bash
# Adds WhiskRank to a release of the official OpenWhisk chart, or takes it out. Safe to repeat.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

[[ ${1:-}:$# == add:4 || ${1:-}:$# == remove:3 ]] ||
  fail "usage: deploy.sh add NAMESPACE RELEASE IMAGE, or deploy.sh remove NAMESPACE RELEASE"
namespace=$2 release=$3 image=${4:-}
folder=$(dirname "${BASH_SOURCE[0]}")
[[ $release =~ ^[a-z0-9][a-z0-9.-]*$ ]] || fail "RELEASE: \"$release\" is not the name of a release"
[[ $1 == remove || $image =~ ^[a-z0-9][A-Za-z0-9._/:@-]*$ ]] ||
  fail "IMAGE: \"$image\" is not the name of an image"

kube() { kubectl --namespace "$namespace" --request-timeout 60s "$@"; }
filled() { sed "s|__RELEASE__|$release|; s|__IMAGE__|$image|" "$folder/$1"; }

create_secret() {
  local existing password
  existing=$(kube get secret whiskrank-redis --ignore-not-found --output name)
  [[ -z $existing ]] || return 0
  password=$(od -An -N24 -tx1 /dev/urandom | tr -d ' \n')
  # printf is a builtin, so the password is on no command line.
  printf 'password=%s\nurl=redis://:%s@whiskrank-redis:6379\n' "$password" "$password" |
    kube create secret generic whiskrank-redis --from-env-file /dev/stdin
}

# invoker-patch.yaml finds a node by this label. Where it is not the name, no action could start.
check_nodes() {
  local affinity nodes name label
  # With affinity.enabled=false, as in the chart's sample values, an invoker can be on any node.
  affinity=$(kube get statefulset "$release-invoker" --output 'jsonpath={.spec.template.spec.affinity}')
  nodes=$(kube get nodes --selector "${affinity:+openwhisk-role=invoker}" --no-headers \
    --output 'custom-columns=:.metadata.name,:.metadata.labels.kubernetes\.io/hostname')
  [[ -n $nodes ]] || fail "no node has the label openwhisk-role=invoker"
  while read -r name label; do
    [[ $name == "$label" ]] ||
      fail "node $name has the label kubernetes.io/hostname=$label, which must equal its name"
  done <<<"$nodes"
}

# A later values file that sets controller.options replaces ours, and with them the plugin.
check_balancer() {
  local variables
  variables=$(kube get statefulset "$release-controller" --output 'jsonpath={..env[*].value}')
  [[ $variables == *loadBalancer.WhiskRankBalancer* ]] ||
    fail "$release-controller does not select the plugin; copy controller.options of values.yaml into your values"
}

# A claim that exists is left alone, since it may be the operator's own.
create_claim() {
  local existing defaults
  existing=$(kube get persistentvolumeclaim whiskrank-redis --ignore-not-found --output name)
  [[ -z $existing ]] || return 0
  defaults=$(kube get storageclass \
    --output 'jsonpath={.items[*].metadata.annotations.storageclass\.kubernetes\.io/is-default-class}')
  [[ $defaults == *true* ]] ||
    fail "the cluster has no default StorageClass; add a storageClassName to redis-claim.yaml, and apply it in $namespace first"
  kube apply --filename "$folder/redis-claim.yaml"
}

add() {
  check_nodes
  check_balancer
  create_claim
  create_secret
  kube apply --filename "$folder/redis.yaml"
  filled agent.yaml | kube apply --filename -
  filled selector.yaml | kube apply --filename -
  kube patch statefulset "$release-controller" --patch "$(filled controller-patch.yaml)"
  kube patch statefulset "$release-invoker" --patch "$(filled invoker-patch.yaml)"
}

remove() {
  kube set env statefulset "$release-controller" WHISKRANK_REDIS_URL-
  # shellcheck disable=SC2016
  kube patch statefulset "$release-invoker" --patch '
    spec: {template: {spec: {containers: [
      {name: whiskrank-collector, $patch: delete},
      {name: invoker, env: [
        {name: WHISKRANK_REDIS_URL, $patch: delete},
        {name: CONFIG_whisk_userEvents_enabled, $patch: delete},
        {name: CONFIG_whisk_kubernetes_userPodNodeAffinity_enabled, $patch: delete},
        {name: CONFIG_whisk_kubernetes_userPodNodeAffinity_key, $patch: delete},
        {name: CONFIG_whisk_kubernetes_userPodNodeAffinity_value, $patch: delete}]}]}}}'
  kube delete --ignore-not-found deployment/whiskrank-agent {deployment,service,secret}/whiskrank-redis
  kube delete --ignore-not-found {deployment,service,networkpolicy}/whiskrank-selector
  # The claim goes once Redis's pod has.
  kube delete --ignore-not-found --wait=false persistentvolumeclaim/whiskrank-redis
}

for part in controller invoker; do
  found=$(kube get statefulset "$release-$part" --ignore-not-found --output name)
  [[ -n $found ]] ||
    fail "$namespace has no StatefulSet $release-$part; install the chart with values.yaml first"
done
"$1"

#!/usr/bin/env bash
# Starts this host's invoker, once it is sure that no other has its id.
set -euo pipefail

fail() {
  echo "error: $*" >&2
  exit 1
}

id=$WHISKRANK_INVOKER_ID
[[ $id =~ ^(0|[1-9][0-9]{0,3})$ ]] || fail "WHISKRANK_INVOKER_ID: expected 0 to 9999 (got $id)"

# Two invokers with one id would share a topic. After a restart, the controller still lists this
# one for ten seconds, so only a listing that outlasts those is another's.
api=http://$WHISK_API_HOST_NAME:$WHISK_API_HOST_PORT
in_use="\"invoker$id(/[^\"]*)?\": *\"(up|unhealthy|unresponsive)\""
while true; do
  listing=$(curl --silent --fail --max-time 10 "$api/invokers") ||
    fail "WHISKRANK_MAIN_ADDRESS: no controller answers at $api; was it started with main.yml?"
  [[ $listing =~ $in_use ]] || break
  ((SECONDS < 15)) || fail "WHISKRANK_INVOKER_ID: another invoker has the id $id"
  sleep 1
done

exec bash /whiskrank/run-invoker.sh "$id"

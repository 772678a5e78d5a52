#!/usr/bin/env bash
# Creates the package video with wsk. The argument is the agent's address as actions reach it.
set -euo pipefail
# Where actions reach OpenWhisk over TLS, the driver must trust the same certificate as we do.
# wsk does not escape line breaks.
ca=$(tr -d '\r' <"${WHISKRANK_OPENWHISK_CA_FILE:-/dev/null}" | awk '{ printf "%s\\n", $0 }')
cd "$(dirname "${BASH_SOURCE[0]}")"

wsk package update video
for stage in framer detector analyzer recogniser uploader; do
  wsk action update "video/$stage" stages.js --main "$stage" --kind nodejs:default --memory 128 --logsize 0
done
wsk action update video/run driver.js --kind nodejs:default --memory 128 \
  -a provide-api-key true -p agent "${1:-http://agent:9464}" -p ca "$ca"

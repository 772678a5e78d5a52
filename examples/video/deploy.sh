#!/usr/bin/env bash
# Creates the package video with wsk. The argument is the agent's address as actions reach it.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")"

wsk package update video
for stage in framer detector analyzer recogniser uploader; do
  wsk action update "video/$stage" stages.js --main "$stage" --kind nodejs:20 --memory 128 --logsize 0
done
wsk action update video/run driver.js --kind nodejs:20 --memory 128 \
  -a provide-api-key true -p agent "${1:-http://agent:9464}"

#!/usr/bin/env bash
# Runs the image's own start script with the generated database password.
set -euo pipefail

# This setting becomes a file. A CONFIG_ variable would show the password in the process list.
password=$(</credentials/couchdb-password)
export OPENWHISK_CONFIG="include classpath(\"application.conf\")
whisk.couchdb.password = \"$password\""

cd /
exec /init.sh "$@"

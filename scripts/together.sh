#!/usr/bin/env bash
# Runs two commands at once, to use both cores of a small machine, and fails if either does.
status=0
bash -c "$1" &
bash -c "$2" || status=$?
wait $! || status=$?
exit "$status"

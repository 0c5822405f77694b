#!/bin/bash
# start VARIABLES [COMMANDS]: runs shell commands with the variables in a file.
# It is installed beside a workload's built source and its `start` commands, which are the default.

variables=()
while IFS= read -r -d '' variable; do variables+=("$variable"); done <"$1"
ulimit -n "$(ulimit -Hn)"
exec env -u LC_ALL "${variables[@]}" bash -ec "${2:-$(<"${0%/*}/commands")}"

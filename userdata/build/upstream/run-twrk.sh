#!/bin/bash
# Runs twrk, and does the work of --pin-cpus and -D itself where twrk's usage text lacks them.
set -euo pipefail
program=$(dirname "$0")/twrk-upstream

lacks() { ! grep -qwe "$1" "$(dirname "$0")/usage"; }

arguments=() pinning='' warmup='' threads=2
while (($#)); do
  [[ $1 != -t ]] || threads=$2
  if [[ $1 == --pin-cpus ]] && lacks "$1"; then
    pinning=yes
  elif [[ $1 == -D ]] && lacks "$1"; then
    warmup=$2
    shift
  else
    arguments+=("$1")
  fi
  shift
done

allowed_cpus() {
  local range
  awk '$1 == "Cpus_allowed_list:" { gsub(",", "\n", $2); print $2 }' /proc/self/status | while read -r range; do
    seq "${range%-*}" "${range#*-}"
  done
}

# pin_threads PID: waits until the workers have joined the main thread.
pin_threads() {
  local cpus tasks task index=0
  mapfile -t cpus < <(allowed_cpus)
  until tasks=("/proc/$1"/task/*) && ((${#tasks[@]} > threads)); do
    [[ -d /proc/$1 ]] || return 0
    sleep 0.01
  done
  for task in "${tasks[@]##*/}"; do
    [[ $task == "$1" ]] || taskset -cp "${cpus[index++ % ${#cpus[@]}]}" "$task" >/dev/null
  done
}

[[ -z $warmup ]] || "$program" "${arguments[@]}" -d "$warmup" >/dev/null
[[ -z $pinning ]] || pin_threads $$ &
exec "$program" ${arguments[@]+"${arguments[@]}"}

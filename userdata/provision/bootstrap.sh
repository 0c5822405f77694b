#!/bin/bash
# Fetches the lab's desired state and its bundle, and lets the bundle's engine do the rest.
# Usage: tunelab-provision converge GENERATION   starts the work if need be, and prints its progress
#        tunelab-provision run                   the work itself, for the unit
set -uo pipefail
# shellcheck source=userdata/provision/source.sh
source "${TUNELAB_ROOT:-}/usr/local/lib/tunelab/source.sh"
folder=$root/var/lib/tunelab/provision
document=$folder/desired-state
unit=tunelab-provision.service
# A healthy generation takes two runs, one on each side of the reboot.
max_runs=5
# A new host takes whichever generation it finds.
any=-

mkdir -p "$folder"
state=working generation=$any runs=0
[[ ! -s $folder/state ]] || read -r state generation runs <"$folder/state"

record() {
  state=$1
  echo "$state $generation $runs" >"$folder/state.$$"
  sync
  mv "$folder/state.$$" "$folder/state"
  sync
}

field() { awk -F '\t' -v name="$1" '$1 == name { print $2 }' "$document"; }
step() { echo "$1" | tee "$folder/step" >>"$folder/log"; }

# The log goes to the console too, which outlives an instance that a rollback terminates.
fail() {
  echo "$1" >"$folder/reason"
  record failed
  tail -n 200 "$folder/log"
  uname -srm
  grep -hs ^PRETTY_NAME= /etc/os-release
  echo "tunelab failed: $1"
  exit 1
}

fetch_document() {
  local url tries=12
  url=$(source_setting url)/desired-state
  # The stack may write the first document long after it launched the host.
  [[ $generation != "$any" ]] || tries=180
  step 'fetching the desired state'
  download "$url" "$document" $tries 2>>"$folder/log" || fail "Cannot download $url: $download_error"
  [[ $(field format) == 1 ]] || fail "$url is not a desired state of format 1. Destroy the lab and deploy it again."
  [[ $generation == "$any" || $generation == "$(field generation)" ]] ||
    fail "$url holds generation $(field generation), not $generation. Another deploy has replaced it."
  generation=$(field generation)
  record working
}

install_bundle() {
  local url sha256 bundle archive=$folder/bundle.tar.gz
  url=$(field bundle) sha256=$(field sha256)
  bundle=$root/opt/tunelab/$sha256
  if [[ ! -d $bundle ]]; then
    step 'fetching the bundle'
    download "$url" "$archive" 4 2>>"$folder/log" || fail "Cannot download $url: $download_error"
    [[ $(sha256sum <"$archive") == "$sha256 "* ]] || fail "$url does not have the SHA-256 $sha256."
    {
      rm -rf "$bundle.new" && mkdir -p "$bundle.new" && tar -xzf "$archive" --no-same-owner -C "$bundle.new" &&
        sync && mv "$bundle.new" "$bundle"
    } 2>>"$folder/log" || fail "Cannot unpack the bundle into $bundle."
  fi
  ln -sfn "$sha256" "$root/opt/tunelab/current"
}

run() {
  [[ $state == working ]] || exit 0
  runs=$((runs + 1))
  ((runs <= max_runs)) || fail "Gave up after $max_runs interrupted runs, while $(<"$folder/step")."
  record working
  fetch_document
  install_bundle
  rm -f "$folder/reason"
  "$root/opt/tunelab/current/userdata/provision/converge.sh" "$folder" "$(source_setting role)" >>"$folder/log" 2>&1
  local status=$?
  ((status < 128)) || exit 75
  ((status == 0)) || fail "$(cat "$folder/reason" 2>/dev/null || echo "Failed while $(<"$folder/step").")"
  record converged
  echo "tunelab converged on generation $generation"
}

label() { [[ ! -f $2 ]] || tail -n 40 "$2" | cut -c 1-400 | awk -v label="$1" '{ print label "\t" $0 }'; }

converge() {
  if [[ $generation != "$1" ]]; then
    if [[ $state == working ]] && systemctl is-active --quiet $unit; then
      echo $'state\tworking'
      label step "$folder/step"
      return
    fi
    generation=$1 runs=0
    step "starting generation $1"
    record working
  fi
  # systemd refuses this while the host goes down; the unit then starts at boot.
  [[ $state != working ]] || systemctl start --no-block $unit
  printf 'state\t%s\ngeneration\t%s\n' "$state" "$generation"
  case $state in
  working) label step "$folder/step" ;;
  failed) label reason "$folder/reason" && label log "$folder/log" ;;
  converged) for notice in "$root"/var/lib/tunelab/notices/*; do label notice "$notice"; done ;;
  esac
}

case ${1:-}:$# in
run:1 | converge:2) "$@" ;;
*)
  echo 'Usage: tunelab-provision converge GENERATION | run' >&2
  exit 2
  ;;
esac

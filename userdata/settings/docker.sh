# Docker's `daemon`: running or stopped.

import lib/docker-daemon settings/service

LIVE_RESTORE='"live-restore": true'

docker_read() { service_read docker; }

docker_target() { service_target docker "${@:2}"; }

# An option left behind, as after a boot, counts as a change still to undo.
docker_staged() {
  REPLY=$3
  [[ ! -e $STATE_DIR/live-restore ]] || REPLY=stopped
}

docker_write() {
  if [[ $3 == running ]]; then
    docker_wake && live_restore_undo
  else
    live_restore_ensure && capture systemctl stop docker.socket docker containerd
  fi
}

live_restore_is() { capture docker info --format '{{.LiveRestoreEnabled}}' && [[ $REPLY == *$1* ]]; }

live_restore_set() {
  daemon_add_options "${LIVE_RESTORE/true/$1}" && capture systemctl reload docker || return
  wait_until 30 live_restore_is "$1" || fail "Docker did not take live-restore=$1, and its daemon was left running."
}

# Without it, the daemon takes its containers down with it.
live_restore_ensure() {
  if live_restore_is true; then return; fi
  : >"$STATE_DIR/live-restore"
  daemon_remove_options "${LIVE_RESTORE/true/false}" && live_restore_set true
}

live_restore_undo() {
  [[ -e $STATE_DIR/live-restore ]] || return 0
  # A reload changes only the options that the file names.
  daemon_remove_options "$LIVE_RESTORE" && live_restore_set false &&
    daemon_remove_options "${LIVE_RESTORE/true/false}" && rm "$STATE_DIR/live-restore"
}

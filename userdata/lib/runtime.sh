# Runs SERVER_COMMAND: as a plain process, or in Docker on the host's network.

import lib/docker

runtime_start() {
  : >"$SERVER_LOG"
  if [[ $RUNTIME == docker || -n $SERVER_IMAGE ]]; then
    container_start && process_remember "$SERVER_STATE_DIR/server.pid" "$REPLY"
  else
    process_start
  fi
}

process_start() {
  local confine=() from=$PWD
  if [[ ${WANT[seccomp]} == on ]]; then
    build_once tunelab-confine || return
    confine=("$REPLY")
  fi
  cd "$SERVER_DIR" || fail "The server's folder $SERVER_DIR is missing." || return
  detach_remembered "$SERVER_STATE_DIR/server.pid" "$SERVER_LOG" \
    env "${SERVER_ENV[@]}" "${SERVER_WRAPPER[@]}" "${confine[@]}" "${SERVER_COMMAND[@]}"
  cd "$from" || return
}

runtime_stop() {
  process_stop "$SERVER_STATE_DIR/server.pid" || return
  [[ ! -e $CONTAINER_MARK ]] || container_remove
}

# Brings SERVER_LOG up to date where the server does not write it itself.
runtime_fetch_log() {
  if read_file "$CONTAINER_MARK" && [[ $REPLY != "$HOST_IMAGE" ]] && capture docker logs --tail 200 "$CONTAINER"; then
    printf '%s\n' "$REPLY" >"$SERVER_LOG"
  fi
}

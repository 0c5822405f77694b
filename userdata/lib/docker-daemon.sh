# Docker's daemon and its options.

DAEMON_JSON=/etc/docker/daemon.json
CONTAINER=tunelab-server
CONTAINER_MARK=$STATE_DIR/container

docker_wake() {
  whole_host && has docker ||
    fail 'A container needs Docker on the server. Use --lab vm or --lab aws, or install Docker there.' || return
  CACHE=()
  systemctl is-active --quiet docker || docker_service start
}

# systemd refuses a fourth start within a minute, which a ladder's trials soon reach.
docker_service() {
  capture systemctl reset-failed docker.service
  capture systemctl "$1" docker
}

# A stopped daemon keeps its record of the container until the next start.
container_remove() {
  [[ -e $CONTAINER_MARK ]] && systemctl is-active --quiet docker || return 0
  capture docker rm --force "$CONTAINER" || [[ $REPLY == *'No such container'* ]] || return
  rm "$CONTAINER_MARK"
}

# The engine's options are whole lines after the opening brace, so that taking them out restores the file.
daemon_has_options() { read_file "$DAEMON_JSON" && [[ $REPLY == *$'\n  '"$1"* ]]; }

daemon_add_options() {
  if daemon_has_options "$1"; then return; fi
  local text=$REPLY name rest=$1 comma=,
  if [[ $text != *[^[:space:]]* ]]; then
    text='{}'
    [[ ! -f $DAEMON_JSON ]] || cp "$DAEMON_JSON" "$STATE_DIR/blank-daemon-json" || return
    mkdir -p "${DAEMON_JSON%/*}" && : >"$STATE_DIR/made-daemon-json" || return
  fi
  [[ $text =~ ^[[:space:]]*\{ ]] || fail "$DAEMON_JSON is not a JSON object in UTF-8." || return
  while [[ $rest =~ (\"[a-z0-9-]+\"):(.*) ]]; do
    name=${BASH_REMATCH[1]} rest=${BASH_REMATCH[2]}
    [[ $text != *"$name"* ]] || fail "$DAEMON_JSON sets $name itself. Remove that to let the tweak set it." || return
  done
  [[ $text == *\"* ]] || comma=
  save_file "$DAEMON_JSON" "${text%%\{*}{"$'\n'"  $1$comma${text#*\{}"
}

daemon_remove_options() {
  daemon_has_options "$1" || return 0
  local line=$'\n  '$1 before after
  before=${REPLY%%"$line"*} after=${REPLY#*"$line"}
  if [[ $after == ,* ]]; then after=${after#,}; else before=${before%,}; fi
  if [[ $before$after == '{}' && -e $STATE_DIR/blank-daemon-json ]]; then
    cat "$STATE_DIR/blank-daemon-json" >"$DAEMON_JSON" && rm "$STATE_DIR"/{blank,made}-daemon-json
  elif [[ $before$after == '{}' && -e $STATE_DIR/made-daemon-json ]]; then
    rm "$(readlink -f "$DAEMON_JSON")" "$STATE_DIR/made-daemon-json"
  else
    save_file "$DAEMON_JSON" "$before$after"
  fi
}

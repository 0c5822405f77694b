# Docker: the server's container, and the daemon's options.

CONTAINER=tunelab-server
CONTAINER_MARK=$STATE_DIR/container
HOST_IMAGE=tunelab-host:1
DAEMON_JSON=/etc/docker/daemon.json

docker_wake() {
  [[ $SCOPE == host ]] && has docker ||
    fail 'A container needs Docker on the server. Use --lab vm or --lab aws, or install Docker there.' || return
  CACHE=()
  systemctl is-active --quiet docker || docker_service start
}

# systemd refuses a fourth start within a minute, which a ladder's trials soon reach.
docker_service() {
  capture systemctl reset-failed docker.service
  capture systemctl "$1" docker
}

# Answers with the id of the container's first process.
container_start() {
  local variable arguments=(--detach --name "$CONTAINER" --network host --ulimit nofile=65535:65535)
  docker_wake || return
  [[ ${WANT[seccomp]} == on ]] || arguments+=(--security-opt seccomp=unconfined)
  for variable in "${SERVER_ENV[@]}"; do arguments+=(--env "$variable"); done
  if [[ -n $SERVER_IMAGE ]]; then arguments+=("$SERVER_IMAGE"); else container_of_host || return; fi
  # One may be left from before a reboot, or from while the daemon was stopped.
  container_remove || return
  save_file "$CONTAINER_MARK" "${SERVER_IMAGE:-$HOST_IMAGE}" &&
    capture docker run "${arguments[@]}" "${SERVER_WRAPPER[@]}" "${SERVER_COMMAND[@]}" &&
    capture docker inspect --format '{{.State.Pid}}' "$CONTAINER"
}

# The image is an empty tree onto which the host's own programs are mounted, so nothing is pulled or copied.
container_of_host() {
  local path
  [[ -e $STATE_DIR/image ]] && capture docker image inspect "$HOST_IMAGE" || image_import || return
  for path in /{usr,opt,bin,sbin,lib,lib64} "$ASSETS" \
    /etc/{alternatives,ld.so.cache,passwd,group,nsswitch.conf,ssl,pki,crypto-policies,java*}; do
    [[ ! -e $path || -L $path ]] || arguments+=(--volume "$path:$path:ro")
  done
  # shellcheck disable=SC2016 # The container's shell expands these.
  arguments+=(--volume "$STATE_DIR:$STATE_DIR" --volume "$BUILDS_DIR:$BUILDS_DIR" --workdir "$SERVER_DIR"
    "$HOST_IMAGE" /bin/sh -c 'exec "$@" >"$0" 2>&1' "$SERVER_LOG")
}

image_import() {
  local path tree=$STATE_DIR/image
  rm -rf "$tree" && mkdir -p "$tree"/{etc,tmp} && chmod 1777 "$tree/tmp" && mkdir -p "$BUILDS_DIR" || return
  for path in /{bin,sbin,lib,lib64}; do
    [[ ! -L $path ]] || cp -P "$path" "$tree" || return
  done
  capture tar -C "$tree" -cf "$tree.tar" . && capture docker import "$tree.tar" "$HOST_IMAGE"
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

# What one start of a workload's server has around it: a scratch folder on disk, a sandbox, and its services.
# The record of them is in $SERVER_LOG.workload, so that they can be stopped whatever server comes next.

import lib/processes lib/sandbox lib/workload

# Below the ports that the kernel gives to outgoing connections.
FIRST_SERVICE_PORT=20000
MOST_SERVICES=8
# In the sandbox.
SERVICES_DATA=/tunelab/data SERVICES_SCRIPTS=/tunelab/services

# Servers can log very long lines, and the start of a capped log is a hole of any size.
LOG_END_BYTES=65536

# Answers with an empty folder, which lasts until workload_stop.
scratch_claim() {
  capture mkdir -p "$SCRATCH_DIR" && capture mktemp -d "$SCRATCH_DIR/start-XXXXXXXX" || return
  ln -s "$REPLY" "$SERVER_LOG.workload/scratch"
}

# Ends the services and the sandbox, and frees the scratch folder. The end of the server's log stays.
workload_stop() {
  local record=$SERVER_LOG.workload file
  [[ -d $record ]] || return 0
  # The services end with it. Their data is thrown away, so they need no time to save it.
  for file in "$record"/{sandbox,service-*}.pid; do process_stop "$file" || return; done
  if [[ -L $SERVER_LOG ]]; then
    log_end "$SERVER_LOG" 200 >"$record/log"
    mv -f "$record/log" "$SERVER_LOG" || return
  fi
  for file in "$record"/scratch/shown/*; do
    ! mountpoint --quiet "$file" || capture umount --lazy "$file" || return
  done
  [[ ! -L $record/scratch ]] || capture rm -rf "$(readlink "$record/scratch")" || return
  rm -r "$record"
}

# workload_count_written FILE: how many files it has written since then and kept, apart from the services' data, and
# the bytes that all of them take. Even an empty one takes an inode, and counts as a block. PostgreSQL bounds its
# own log, but far beyond what a start writes.
workload_count_written() {
  local scratch=$SERVER_LOG.workload/scratch
  [[ -L $scratch ]] || return 0
  find "$scratch/" -ignore_readdir_race \( -path "$scratch/shown" -o -name pg_wal \) -prune -o -type f -newer "$1" \
    \( -path "$scratch/data/*" -printf '0 %k\n' -o -printf '1 %k\n' \) |
    awk '{ files += $1; kib += $2 ? $2 : 4 } END { printf "%.0f %.0f\n", files, kib * 1024 }'
}

# log_end FILE LINES: without secrets. They are hidden first, since a cut could leave half of one.
log_end() {
  tail -c $((2 * LOG_END_BYTES)) "$1" 2>&1 | tr -d '\0' | tail -n "$2" | hide_secrets | tail -c "$LOG_END_BYTES"
}

# sandbox_start BUILD FOLDER DATA ARM_UPPER [KEPT_ARM]: sets SANDBOX and ENTRANCE. The caller's SANDBOX_STEPS come first.
sandbox_start() {
  SANDBOX_STEPS+=(--overlay "$ARM" "$4" "${@:5}" "$1/arm")
  ((${#WORKLOAD_SERVICES[@]} == 0)) || SANDBOX_STEPS+=(--bind "$SERVICES_DATA" "$3" --read "$SERVICES_SCRIPTS" "$USERDATA/services")
  if read_file "$WORKLOAD_DIR/stub-build"; then
    SANDBOX_STEPS+=(--read /tunelab/stub "$REPLY" --read /tunelab/stub-bodies "$WORKLOAD_DIR/stub-bodies")
  fi
  sandbox_add_caches "$1" discard
  sandbox_add_project "$1"
  sandbox_command "$2"
  mkdir -p "$2" || return
  detach_remembered "$SERVER_LOG.workload/sandbox.pid" "$2.log" "${WORDS[@]}"
  SANDBOX=$REPLY
  sandbox_await "$2" "$SANDBOX" && sandbox_entrance "$SANDBOX"
}

# Prints the name and the first process of each running service.
services_list() {
  local file name
  for file in "$SERVER_LOG".workload/service-*.pid; do
    name=${file##*/service-}
    if process_recall "$file"; then printf '%s %s\n' "${name%.pid}" "$REPLY"; fi
  done
}

# services_count statements|items: under a heading for each of the lab's own databases, its counts, or why there are none.
services_count() {
  local file name word words
  for file in "$SERVER_LOG".workload/service-*.script; do
    [[ -e $file ]] || continue
    name=${file##*/service-} words=()
    while IFS= read -r -d '' word; do words+=("$word"); done <"$file"
    echo "==> ${name%.script} <=="
    timeout 20 "${words[@]}" "$1" </dev/null 2>&1 || echo "ERROR: status $?"
  done
}

# Copies its input, without the running workload's secrets.
hide_secrets() { hide_listed "$SERVER_LOG.workload/secrets"; }

# service_port NAME: servers that share a host have ports of their own, and so have their services.
service_port() {
  local index
  if read_file "$WORKLOAD_DIR/service-$1/port"; then return; fi
  for index in "${!WORKLOAD_SERVICES[@]}"; do
    [[ ${WORKLOAD_SERVICES[index]} != "$1" ]] || REPLY=$((FIRST_SERVICE_PORT + SERVER_PORT % 1000 * MOST_SERVICES + index))
  done
}

# services_add_variables BUILD: adds to WORKLOAD_ENV where each service is.
services_add_variables() {
  local name port prefix variable password
  ((${#WORKLOAD_SERVICES[@]} > 0)) || return 0
  # Other users of the host can reach a service's port. `ln` lets only the first writer win.
  if [[ ! -e $1/password ]]; then
    (umask 077 && tr -d - </proc/sys/kernel/random/uuid >"$SERVER_LOG.workload/scratch/password")
    ln "$SERVER_LOG.workload/scratch/password" "$1/password" 2>/dev/null
  fi
  read -r password <"$1/password" || fail "$1/password cannot be made." || return
  for name in "${WORKLOAD_SERVICES[@]}"; do
    service_port "$name"
    port=$REPLY prefix=${name^^}
    WORKLOAD_ENV+=("${prefix//-/_}_PORT=$port")
    [[ ! -e $WORKLOAD_DIR/stub-bodies/$name ]] || WORKLOAD_ENV+=("${prefix//-/_}_URL=http://127.0.0.1:$port")
    service_script "$name" || continue
    while IFS= read -r variable; do WORKLOAD_ENV+=("$variable"); done < <(bash "$REPLY" variables "$port" "$password")
  done
}

# services_start SCRATCH: in the running sandbox.
services_start() {
  local name
  for name in "${WORKLOAD_SERVICES[@]}"; do service_start "$name" "$1/service-$name.log" || return; done
}

# services_run KEY
services_run() {
  local name
  for name in "${WORKLOAD_SERVICES[@]}"; do service_run "$name" "$1" || return; done
}

# services_set_up_once BUILD FOLDER SCRATCH: leaves in FOLDER the services' `data`, what was written in the
# `arm`, and a `layer` that takes the place of the build's. All services run meanwhile, since a migration
# may need more than one.
services_set_up_once() {
  local build=$1 folder=$2 name
  flock 8
  [[ ! -e $folder/done ]] || return 0
  log "setting up ${WORKLOAD_SERVICES[*]}"
  capture rm -rf "$folder" && capture mkdir -p "$folder"/{arm,data,sandbox} &&
    capture mkdir -m 700 "${WORKLOAD_SERVICES[@]/#/$folder/data/}" &&
    capture cp -a --reflink=auto "$build/layer" "$folder/sandbox/root" || return
  SANDBOX_STEPS=()
  sandbox_start "$build" "$folder/sandbox" "$folder/data" "$folder/arm" && services_start "$3" && services_run setup || return
  for name in "${WORKLOAD_SERVICES[@]}"; do service_shut_down "$name" || return; done
  process_stop "$SERVER_LOG.workload/sandbox.pid" && sandbox_keep "$folder/sandbox" "$folder/layer" &&
    capture find "$folder/arm" -type s -delete && capture sandbox_list_programs "$folder" arm layer ../arm || return
  ! whole_host || sync
  : >"$folder/done"
}

# service_enter NAME: answers in WORDS with what runs a command in the sandbox, with that service's variables.
service_enter() {
  WORDS=(env -i "$SUPERVISE" "${ENTRANCE[@]}" --variables "$SERVER_LOG.workload/service-$1.variables" --chdir "$ARM/source")
}

# service_start NAME LOG
service_start() {
  local name=$1 record=$SERVER_LOG.workload/service-$1 port commands options=()
  service_port "$name"
  port=$REPLY
  ! port_accepts "$port" || fail "Another program listens on port $port, which the service $name needs." || return
  write_variables "$record.variables" "${WORKLOAD_ENV[@]}" "PORT=$port" "DATA=$SERVICES_DATA/$name"
  if service_script "$name"; then
    commands="exec bash $SERVICES_SCRIPTS/$name.bash start"
    if read_file "$WORKLOAD_DIR/service-$name/options"; then commands+=" ${REPLY//$'\n'/ }"; fi
    # PostgreSQL refuses to run as root.
    [[ $name != postgres ]] || options=(--not-root)
  else
    read_file "$WORKLOAD_DIR/service-$name/start"
    commands=$REPLY
  fi
  make_log "$2" "$record.log"
  service_enter "$name"
  if service_script "$name"; then
    printf '%s\0' "${WORDS[@]}" bash "$SERVICES_SCRIPTS/$name.bash" >"$record.script"
  fi
  detach_remembered "$record.pid" "$record.log" "${WORDS[@]}" "${options[@]}" bash -ec "$commands"
  service_await "$name" "$port"
}

# service_await NAME PORT
service_await() {
  local seconds
  read_file "$WORKLOAD_DIR/service-$1/timeout"
  seconds=$REPLY
  wait_until "$seconds" service_has_settled "$@" || service_fail "$1" "was not ready in $seconds s. ${REASON%.}" || return
  process_recall "$SERVER_LOG.workload/service-$1.pid" || service_fail "$1" 'ended as it started'
}

# service_has_settled NAME PORT: it is ready, or has ended.
service_has_settled() {
  process_recall "$SERVER_LOG.workload/service-$1.pid" || return 0
  if [[ -e $WORKLOAD_DIR/service-$1/ready ]]; then
    service_run "$1" ready
    return
  fi
  port_accepts "$2" || fail "Nothing listens on its \$PORT, $2" || return
  service_script "$1" || return 0
  service_enter "$1"
  "${WORDS[@]}" bash "$SERVICES_SCRIPTS/$1.bash" ready 2>/dev/null || fail 'It is still loading its data'
}

# service_run NAME KEY: runs the service's `setup`, `ready` or `reset`, if it has one.
service_run() {
  local output=$SERVER_LOG.workload/scratch/output limit=3600
  read_file "$WORKLOAD_DIR/service-$1/$2" || return 0
  [[ $2 != ready ]] || limit=10
  service_enter "$1"
  timeout "$limit" "${WORDS[@]}" --once bash -ec "$REPLY" </dev/null >"$output" 2>&1 8>&- 9>&- ||
    fail "The \`$2\` of the service $1 exited with status $?. The end of its log:"$'\n'"$(log_end "$output" 30)"
}

# Gives the service time to save its data.
service_shut_down() {
  local file=$SERVER_LOG.workload/service-$1.pid supervisor
  process_recall "$file" || service_fail "$1" 'ended during the set-up' || return
  supervisor=$REPLY
  # The supervisor has a second process, inside the sandbox.
  process_children "$supervisor"
  terminate_descendants "${REPLY// /}"
  wait_until 600 process_gone "$supervisor" || service_fail "$1" 'did not end within 10 minutes of SIGTERM'
}

terminate_descendants() {
  local child
  process_children "$1"
  for child in $REPLY; do
    terminate_descendants "$child"
    signal_processes TERM "$child"
  done
}

service_fail() {
  fail "The service $1 $2. The end of its log:"$'\n'"$(log_end "$SERVER_LOG.workload/service-$1.log" 30)"
}

port_accepts() { : 2>/dev/null <>"/dev/tcp/127.0.0.1/$1"; }

# make_log FILE LINK: logs are on disk, since the local lab keeps its state in memory.
make_log() { (umask 077 && : >"$1") && ln -sf "$1" "$2"; }

# What one start of a workload's server has around it: a scratch folder on disk, and its services.
# The record of them is in $SERVER_LOG.workload, so that they can be stopped whatever server comes next.

import lib/processes lib/workload

# Below the ports that the kernel gives to outgoing connections.
FIRST_SERVICE_PORT=20000
MOST_SERVICES=8

# Answers with an empty folder. Labs may share the builds folder and may be killed, so the folders are
# reused, and each is held by a lock that lasts until workload_stop.
scratch_claim() {
  local number=0 runs=$BUILDS_DIR/runs
  mkdir -p "$runs" || fail "$runs cannot be made." || return
  until scratch_try "$runs/$number" 20>>"$runs/$number.lock"; do
    ((++number < 1000)) || fail "No scratch folder in $runs can be locked." || return
  done
  capture rm -rf "$runs/$number" && capture mkdir "$runs/$number" &&
    capture ln -s "$runs/$number" "$SERVER_LOG.workload/scratch" && REPLY=$runs/$number
}

scratch_try() {
  flock --nonblock 20 || return
  detach_remembered "$SERVER_LOG.workload/lock.pid" /dev/null sleep infinity
}

# Ends the services and frees the scratch folder. The end of the server's log stays.
workload_stop() {
  local record=$SERVER_LOG.workload file
  [[ -d $record ]] || return 0
  # Their data is thrown away, so they need no time to save it.
  for file in "$record"/service-*.pid; do
    if process_recall "$file"; then signal_processes USR1 "$REPLY"; fi
  done
  for file in "$record"/service-*.pid; do process_stop "$file" || return; done
  if [[ -L $SERVER_LOG ]]; then
    tail -c 100000 "$SERVER_LOG" 2>&1 | hide_secrets >"$record/log"
    mv -f "$record/log" "$SERVER_LOG" || return
  fi
  if process_recall "$record/lock.pid"; then capture rm -rf "$record"/scratch/*/ || return; fi
  process_stop "$record/lock.pid" && rm -r "$record"
}

# Prints the name and the first process of each running service.
services_list() {
  local file name
  for file in "$SERVER_LOG".workload/service-*.pid; do
    name=${file##*/service-}
    if process_recall "$file"; then printf '%s %s\n' "${name%.pid}" "$REPLY"; fi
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
    service_script "$name" || continue
    while IFS= read -r variable; do WORKLOAD_ENV+=("$variable"); done < <(bash "$REPLY" variables "$port" "$password")
  done
}

# services_start BUILD SCRATCH: starts each on a copy of the data that its set-up left.
services_start() {
  local build=$1 scratch=$2 name
  ((${#WORKLOAD_SERVICES[@]} > 0)) || return 0
  services_set_up_once "$build" "$scratch" 8>>"$build/set-up.lock" || return
  capture cp -a --reflink=auto "$build/data" "$scratch/data" || return
  for name in "${WORKLOAD_SERVICES[@]}"; do service_start "$build" "$name" "$scratch/data" "$scratch/service-$name" || return; done
  for name in "${WORKLOAD_SERVICES[@]}"; do service_run "$build" "$name" reset || return; done
}

# All services run meanwhile, since a migration may need more than one.
services_set_up_once() {
  local build=$1 scratch=$2 name
  flock 8
  [[ ! -e $build/.set-up ]] || return 0
  log "setting up ${WORKLOAD_SERVICES[*]}"
  capture rm -rf "$build/data" && capture mkdir -m 700 "$build/data" "${WORKLOAD_SERVICES[@]/#/$build/data/}" || return
  for name in "${WORKLOAD_SERVICES[@]}"; do
    service_start "$build" "$name" "$build/data" "$scratch/set-up-$name" || return
  done
  for name in "${WORKLOAD_SERVICES[@]}"; do service_run "$build" "$name" setup || return; done
  for name in "${WORKLOAD_SERVICES[@]}"; do service_shut_down "$name" || return; done
  ! whole_host || sync
  : >"$build/.set-up"
}

# service_start BUILD NAME DATA_FOLDER SCRATCH
service_start() {
  local build=$1 name=$2 record=$SERVER_LOG.workload/service-$2 port commands wrapper
  service_port "$name"
  port=$REPLY
  ! port_accepts "$port" || fail "Another program listens on port $port, which the service $name needs." || return
  write_variables "$record.variables" "${WORKLOAD_ENV[@]}" "PORT=$port" "DATA=$3/$name"
  build_once tunelab-supervise || return
  wrapper=("$REPLY")
  if service_script "$name"; then
    printf -v commands 'exec bash %q start' "$REPLY"
    if read_file "$WORKLOAD_DIR/service-$name/options"; then commands+=" ${REPLY//$'\n'/ }"; fi
    # PostgreSQL refuses to run as root.
    [[ $name != postgres ]] || wrapper+=(--not-root)
  else
    read_file "$WORKLOAD_DIR/service-$name/start"
    commands=$REPLY
    wrapper+=(unshare --mount bash "$USERDATA/servers/workload-isolate.bash" "$4")
  fi
  make_log "$4.log" "$record.log"
  # shellcheck disable=SC2016 # The inner shell expands these.
  detach_remembered "$record.pid" "$record.log" bash -c 'cd "$0" && exec "$@"' "$build/source" \
    "${wrapper[@]}" "$build/start" "$record.variables" "$commands"
  service_await "$build" "$name" "$port"
}

# service_await BUILD NAME PORT
service_await() {
  local seconds
  read_file "$WORKLOAD_DIR/service-$2/timeout"
  seconds=$REPLY
  wait_until "$seconds" service_has_settled "$@" || service_fail "$2" "was not ready in $seconds s. ${REASON%.}" || return
  process_recall "$SERVER_LOG.workload/service-$2.pid" || service_fail "$2" 'ended as it started'
}

# service_has_settled BUILD NAME PORT: it is ready, or has ended.
service_has_settled() {
  process_recall "$SERVER_LOG.workload/service-$2.pid" || return 0
  if [[ -e $WORKLOAD_DIR/service-$2/ready ]]; then
    service_run "$1" "$2" ready
    return
  fi
  port_accepts "$3" || fail "Nothing listens on its \$PORT, $3" || return
  service_script "$2" || return 0
  "$1/start" "$SERVER_LOG.workload/service-$2.variables" "bash $(printf %q "$REPLY") ready" 2>/dev/null ||
    fail 'It is still loading its data'
}

# service_run BUILD NAME KEY: runs the service's `setup`, `ready` or `reset`, if it has one.
service_run() {
  local output=$SERVER_LOG.workload/output limit=3600
  read_file "$WORKLOAD_DIR/service-$2/$3" || return 0
  [[ $3 != ready ]] || limit=10
  (cd "$1/source" && timeout "$limit" "$1/start" "$SERVER_LOG.workload/service-$2.variables" "$REPLY") \
    </dev/null >"$output" 2>&1 8>&- 9>&- ||
    fail "The \`$3\` of the service $2 exited with status $?. The end of its log:"$'\n'"$(tail -n 30 "$output" | hide_secrets)"
}

# Gives the service time to save its data.
service_shut_down() {
  local file=$SERVER_LOG.workload/service-$1.pid supervisor
  process_recall "$file" || service_fail "$1" 'ended during the set-up' || return
  supervisor=$REPLY
  terminate_descendants "$supervisor"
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
  fail "The service $1 $2. The end of its log:"$'\n'"$(tail -n 30 "$SERVER_LOG.workload/service-$1.log" | hide_secrets)"
}

port_accepts() { : 2>/dev/null <>"/dev/tcp/127.0.0.1/$1"; }

# make_log FILE LINK: logs are on disk, since the local lab keeps its state in memory.
make_log() { (umask 077 && : >"$1") && ln -sf "$1" "$2"; }

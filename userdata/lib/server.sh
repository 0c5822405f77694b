# The server under test. Each is a file in servers/, which may set:
#   SERVER_SWITCHES        the keys of WANT that it obeys, or `all`; seccomp is the engine's, and steering unless named
#   SERVER_FIXED[KEY]      a switch that it has only one way
#   SERVER_IMAGE_ID        what its image's tag stands for
#   SERVER_PORT, SERVER_START_SECONDS
# and defines:
#   server_prepare         builds it for WANT, WORKER_CPUS and WORKER_COUNT, and sets SERVER_COMMAND; it may
#                          set SERVER_DIR, SERVER_ENV, SERVER_IMAGE, and SERVER_REVISION, whose change restarts it
#   server_setup           optional: runs before every start; it may set SERVER_DIR, SERVER_ENV, an image's
#                          SERVER_SECRETS, a container's SERVER_VOLUMES and SERVER_SHOWN[PATH], the folder that it
#                          sees in place of the host's, and SERVER_WRAPPER, a command that the server runs under
#   server_ready           optional: one attempt at a real answer; it may say what was wrong in SERVER_ANSWER,
#                          and give SERVER_ADVICE for an answer that waiting is unlikely to change
#   server_probe KEY VALUE optional: fails if this build or kernel cannot do it
#   server_reports KEY     optional: the running server's own word on a switch

import lib/build lib/cpus lib/processes lib/runtime lib/server-options lib/services lib/setting lib/state

declare -gA WANT SERVER_FIXED SERVER_SHOWN
# How the running server was started: its options, its command as `signature`, and the host's `settings`.
declare -gA STARTED
# By option: why the last start could not have it. Under `server`: why there was no start at all.
declare -gA REFUSALS
# A server may listen a moment before its routes are in place.
WRONG_ANSWER_SECONDS=5
# As in lib/measure/trial/plan.ts.
PORTS_PER_INSTANCE=100

server_select() {
  server_state_select
  SERVER_LOG=$SERVER_STATE_DIR/server.log CONTAINER_MARK=$SERVER_STATE_DIR/container
  CONTAINER=tunelab-server${TUNELAB_INSTANCE:+-$TUNELAB_INSTANCE}
}
server_select

server_exists() {
  [[ $1 =~ ^[a-z0-9-]+(:[A-Za-z0-9][A-Za-z0-9_.-]*)?$ && -f $USERDATA/servers/${1%%:*}.sh ]]
}

# Sets SERVER to the one that this host is meant to run, if any, and loads its file.
server_load() {
  [[ -z $SERVER ]] || return 0
  table_load STARTED
  table_load REFUSALS
  [[ ${REQUEST[run]} == yes ]] || return 0
  SERVER=${REQUEST[server]} SERVER_PORT=8080 SERVER_START_SECONDS=60 SERVER_DIR=$WORK_DIR
  [[ $SERVER != *:* ]] || SERVER_ARGUMENT=${SERVER#*:}
  import "servers/${SERVER%%:*}"
  SERVER_PORT=$((SERVER_PORT + TUNELAB_INSTANCE * PORTS_PER_INSTANCE))
}

# server_converge OPTIONS RESULTS [restart|keep]: RESULTS are those of the host's settings.
server_converge() {
  REFUSALS=()
  if [[ -z $TUNELAB_INSTANCE ]] && ! capture instances_stop; then
    REFUSALS[server]=$REPLY
  elif [[ -z $SERVER ]]; then
    server_stop || REFUSALS[server]=$REASON
  elif ! server_bring_up "$@"; then
    REFUSALS[server]=$REASON
    log "$REASON"
    # Whatever still runs belongs to another tuning.
    server_stop || REFUSALS[server]+=" $REASON"
  fi
  table_save REFUSALS
}

# A process keeps some settings, such as auditing and congestion control, from when it started.
# So it restarts when the host's settings change, unless the caller knows better.
server_bring_up() {
  changed_settings "$2"
  server_start_unless_running "$1" "$REPLY" "$3"
}

# server_start_unless_running OPTIONS SETTINGS [restart|keep]
server_start_unless_running() {
  local signature
  options_choose "$1"
  server_prepare || return
  signature="$SERVER ${SERVER_COMMAND[*]} ${SERVER_ENV[*]} $SERVER_IMAGE $SERVER_REVISION ${WANT[*]}"
  if [[ $3 == restart || ${STARTED[signature]} != "$signature" || ($3 != keep && ${STARTED[settings]} != "$2") ]] ||
    ! server_running || ! server_answers; then
    server_stop && server_start || return
  fi
  STARTED[signature]=$signature STARTED[settings]=$2
  table_save STARTED
  [[ -z ${STARTED[refusal]} ]] || REFUSALS[steering]=${STARTED[refusal]}
}

# The other instances belong to the tuning that is being replaced. Run it in a subshell, since it selects them.
instances_stop() {
  local folder
  for folder in "$STATE_DIR"/instances/*; do
    TUNELAB_INSTANCE=${folder##*/}
    server_select
    runtime_stop && workload_stop || die "$REASON"
  done
}

# changed_settings RESULTS: how the host differs from its untouched state, as one text.
changed_settings() {
  local id state found settings=host
  while IFS=$FS read -r id _ _ state _ found _; do
    [[ $state != changed ]] || settings+=" $id=$found"
  done <<<"$1"
  REPLY=$settings
}

server_start() {
  local key
  # With SO_REUSEPORT a stranger on the port would take a share of the load without any error.
  wait_until 2 port_is_free || fail "Another program listens on port $SERVER_PORT. Stop it first." || return
  log "starting $SERVER: ${SERVER_COMMAND[*]}"
  if defined server_setup; then server_setup || return; fi
  runtime_start && server_await || return
  if server_obeys workers; then
    wait_until "$SERVER_START_SECONDS" workers_ready ||
      server_fail "did not start $WORKER_COUNT workers with pinning ${WANT[pinning]}" || return
  fi
  STARTED=()
  for key in "${!WANT[@]}"; do STARTED[$key]=${WANT[$key]}; done
  if [[ ${WANT[steering]} == on && -z ${SERVER_FIXED[steering]} ]] && ! server_obeys steering; then
    server_steer
  fi
}

server_await() {
  local wrong_since=''
  wait_until "$SERVER_START_SECONDS" server_has_settled ||
    server_fail "gave no right answer on port $SERVER_PORT in $SERVER_START_SECONDS s${SERVER_ANSWER:+ ($SERVER_ANSWER)}" || return
  server_running || server_fail 'ended as it started' || return
  [[ -z $SERVER_ADVICE ]] || server_fail "keeps giving a wrong answer ($SERVER_ANSWER). $SERVER_ADVICE"
}

# It has ended, answers rightly, or has given a definite wrong answer since the caller's `wrong_since`.
server_has_settled() {
  SERVER_ADVICE=
  if ! server_running || server_answers; then return; fi
  if [[ -n $SERVER_ADVICE ]]; then wrong_since=${wrong_since:-$SECONDS}; else wrong_since=; fi
  [[ -n $wrong_since ]] && ((SECONDS - wrong_since >= WRONG_ANSWER_SECONDS))
}

server_steer() {
  build_once tunelab-steer || return
  local steer=$REPLY
  # A worker may answer before its neighbours have entered their loops.
  wait_until 1 capture "$steer" --port "$SERVER_PORT" || STARTED[steering]=off STARTED[refusal]=$REPLY
}

server_fail() {
  runtime_fetch_log
  fail "$SERVER $1. The end of its log:"$'\n'"$(log_end "$SERVER_LOG" 30)"
}

server_running() { process_recall "$SERVER_STATE_DIR/server.pid" && SERVER_PID=$REPLY; }

server_stop() {
  unset 'STARTED[signature]'
  table_save STARTED
  runtime_stop && workload_stop
}

port_is_free() { ! : 2>/dev/null <>"/dev/tcp/127.0.0.1/$SERVER_PORT"; }

server_answers() {
  if defined server_ready; then server_ready; else server_answers_json 2>/dev/null; fi
}

server_answers_json() {
  local answer
  {
    printf 'GET /json HTTP/1.1\r\nHost: localhost\r\n\r\n' >&7 && IFS= read -r -t 5 -d '}' answer <&7
  } 7<>"/dev/tcp/127.0.0.1/$SERVER_PORT" && [[ $answer == 'HTTP/1.1 200'*'"Hello, World!"' ]]
}

workers_ready() {
  local workers
  process_leaves "$SERVER_PID"
  read -ra workers <<<"$REPLY"
  ((${#workers[@]} == WORKER_COUNT)) && { [[ ${WANT[pinning]} == off ]] || processes_pinned "${workers[@]}"; }
}

# server_check RESULTS: fails if the host should have a server, and has none that was started under its tuning.
server_check() {
  [[ -z ${REFUSALS[server]} ]] || fail "${REFUSALS[server]}" || return
  [[ -n $SERVER ]] || return 0
  server_running || server_fail 'is not running' || return
  changed_settings "$1"
  # A setting that has failed is reported by itself.
  [[ -n ${STARTED[signature]} && (${STARTED[settings]:-$REPLY} == "$REPLY" || $1 == *"${FS}failed$FS"*) ]] ||
    fail 'The server was started under other settings, as when an apply is cut short. Apply the tuning again.'
}

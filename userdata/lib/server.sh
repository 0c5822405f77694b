# The server under test. Each is a file in servers/, which may set:
#   SERVER_SWITCHES        the keys of WANT that it obeys; seccomp is the engine's, and steering unless named
#   SERVER_FIXED[KEY]      a switch that it has only one way
#   SERVER_PORT, SERVER_START_SECONDS
# and defines:
#   server_prepare         builds it for WANT, WORKER_CPUS and WORKER_COUNT, and sets SERVER_COMMAND; it may
#                          set SERVER_DIR, SERVER_ENV, SERVER_IMAGE, and SERVER_REVISION, whose change restarts it
#   server_setup           optional: runs before every start; it may set SERVER_DIR, SERVER_ENV and
#                          SERVER_WRAPPER, a command that the server runs under
#   server_ready           optional: one attempt at a real answer; it may say what was wrong in SERVER_ANSWER,
#                          and give SERVER_ADVICE for an answer that waiting is unlikely to change
#   server_probe KEY VALUE optional: fails if this build or kernel cannot do it
#   server_reports KEY     optional: the running server's own word on a switch

import lib/build lib/cpus lib/processes lib/runtime lib/services settings/server

declare -gA WANT STARTED SERVER_FIXED
SERVER_LOG=$STATE_DIR/server.log
# A server may listen a moment before its routes are in place.
WRONG_ANSWER_SECONDS=5

server_exists() {
  [[ $1 =~ ^[a-z0-9-]+(:[A-Za-z0-9][A-Za-z0-9_.-]*)?$ && -f $USERDATA/servers/${1%%:*}.sh ]]
}

# Sets SERVER to the one that this host is meant to run, if any, and loads its file.
server_load() {
  SERVER=
  [[ ${REQUEST[run]} == yes ]] || return 0
  SERVER=${REQUEST[server]} SERVER_PORT=8080 SERVER_START_SECONDS=60 SERVER_DIR=$WORK_DIR
  [[ $SERVER != *:* ]] || SERVER_ARGUMENT=${SERVER#*:}
  import "servers/${SERVER%%:*}"
  table_load STARTED
}

server_converge() {
  if [[ -z $SERVER ]]; then
    server_stop || ERRORS[server]=$REASON
  elif ! server_bring_up; then
    ERRORS[server]=$REASON
    log "$REASON"
    # Whatever still runs belongs to another tuning.
    server_stop || ERRORS[server]+=" $REASON"
  fi
}

server_bring_up() {
  server_choose
  server_prepare || return
  local signature="$SERVER ${SERVER_COMMAND[*]} ${SERVER_ENV[*]} $SERVER_IMAGE $SERVER_REVISION ${WANT[*]}"
  if [[ ${STARTED[signature]} != "$signature" ]] || ! server_running || ! server_answers; then
    server_stop && server_start || return
    server_vouch "$signature"
  fi
  [[ -z ${STARTED[refusal]} ]] || ERRORS['server:steering']="$REFUSED ${STARTED[refusal]}"
}

# Fills WANT: the plan's switches where this server and host can have them, else the stock ones.
server_choose() {
  local key
  for key in "${!SERVER_STOCK[@]}"; do WANT[$key]=${SERVER_FIXED[$key]:-${SERVER_STOCK[$key]}}; done
  WANT[profile]=${REQUEST[profile]}
  for_entries server server_choose_switch
  worker_cpus "${WANT[workers]}"
  local commas=${REPLY//[^ ]/}
  WORKER_CPUS=${REPLY// /,} WORKER_COUNT=$((${#commas} + 1))
}

server_choose_switch() {
  FIXED=
  server_target "$KEY" "$VALUE" && [[ -z $FIXED ]] || return 0
  if defined server_probe && ! server_probe "$KEY" "$VALUE"; then
    ERRORS[$ID]="$REFUSED $REASON"
  else
    WANT[$KEY]=$VALUE
  fi
}

server_start() {
  local key
  # With SO_REUSEPORT a stranger on the port would take a share of the load without any error.
  wait_until 2 port_is_free || fail "Another program listens on port $SERVER_PORT. Stop it first." || return
  log "starting $SERVER: ${SERVER_COMMAND[*]}"
  if defined server_setup; then server_setup || return; fi
  runtime_start && server_await || return
  if contains workers "$SERVER_SWITCHES"; then
    wait_until "$SERVER_START_SECONDS" workers_ready ||
      server_fail "did not start $WORKER_COUNT workers with pinning ${WANT[pinning]}" || return
  fi
  STARTED=()
  for key in "${!WANT[@]}"; do STARTED[$key]=${WANT[$key]}; done
  if [[ ${WANT[steering]} == on && -z ${SERVER_FIXED[steering]} ]] && ! contains steering "$SERVER_SWITCHES"; then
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
  fail "$SERVER $1. The end of its log:"$'\n'"$(tail -n 30 "$SERVER_LOG" | hide_secrets)"
}

server_running() { process_recall "$STATE_DIR/server.pid" && SERVER_PID=$REPLY; }

server_stop() {
  server_outdate
  runtime_stop && workload_stop
}

# The running server stands for the host's tuning, and was started as SIGNATURE says.
server_vouch() {
  STARTED[signature]=$1
  table_save STARTED
}

# The running server, if any, no longer stands for the host's tuning.
server_outdate() {
  [[ -n ${STARTED[signature]} ]] || return 0
  unset 'STARTED[signature]'
  table_save STARTED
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
  process_tree "$SERVER_PID"
  ((${#LEAVES[@]} == WORKER_COUNT)) && { [[ ${WANT[pinning]} == off ]] || workers_pinned; }
}

# For status: fails if the host should have a server and has none. Fills TREE and LEAVES.
server_inspect() {
  SERVER_PID=
  [[ -z ${ERRORS[server]} ]] || fail "${ERRORS[server]}" || return
  [[ -n $SERVER ]] || return 0
  server_running || server_fail 'is not running' || return
  process_tree "$SERVER_PID"
  server_note_originals
  [[ -n ${STARTED[signature]} ]] || fail 'The last apply was cut short. Apply the tuning again.'
}

# The server of a workload file, as workload:ID or workload:ID.KNOBS. It has none of the built-in server's switches.

import lib/services

# A longer `ready.timeout` than the default marks a slow starter, which may give 404 until it has deployed.
USUAL_START_SECONDS=60

WORKLOAD_ID=${SERVER_ARGUMENT%%.*}
# A missing workload is for server_prepare to report: `status` and `revert` must still work.
if [[ -f $WORK_DIR/workloads/$WORKLOAD_ID/ready ]]; then
  read -r SERVER_PORT READY_SCHEME READY_PROTOCOL SERVER_START_SECONDS READY_STATUS READY_PATH \
    <"$WORK_DIR/workloads/$WORKLOAD_ID/ready"
fi

server_prepare() {
  workload_load "$WORKLOAD_ID" && build_once workload "WORKLOAD=$WORKLOAD_ID" || return
  WORKLOAD_BUILD=${REPLY%/*}
  # A secret is no part of the id, but a new value needs a new start.
  [[ ! -s $WORKLOAD_DIR/secrets ]] || SERVER_REVISION=$(cksum <"$WORKLOAD_DIR/secrets")
  if [[ -z $WORKLOAD_IMAGE ]]; then
    SERVER_COMMAND=("$WORKLOAD_BUILD/start" "$SERVER_LOG.workload/variables") SERVER_DIR=$WORKLOAD_BUILD/source
    return
  fi
  SERVER_IMAGE=$WORKLOAD_IMAGE SERVER_COMMAND=()
  read_file "$WORKLOAD_DIR/start"
  [[ -z $REPLY ]] || SERVER_COMMAND=(sh -ec "$REPLY")
}

# Every start is a clean one: the build's files as they were built, and the services' data as it was set up.
server_setup() {
  local scratch
  workload_stop && capture mkdir -m 700 "$SERVER_LOG.workload" && scratch_claim || return
  scratch=$REPLY
  ln -s "$WORKLOAD_DIR/secrets" "$SERVER_LOG.workload/secrets"
  make_log "$scratch/server.log" "$SERVER_LOG"

  [[ $SERVER_ARGUMENT != *.* ]] || workload_add_variables "$WORKLOAD_DIR/knobs-${SERVER_ARGUMENT#*.}"
  services_add_variables "$WORKLOAD_BUILD" && services_start "$WORKLOAD_BUILD" "$scratch" || return
  WORKLOAD_ENV+=("PORT=$SERVER_PORT")
  [[ ${REQUEST[profile]} != on ]] || add_profiling_variables
  if [[ -n $WORKLOAD_IMAGE ]]; then set_up_image; else set_up_source "$scratch"; fi
}

# These make runtimes give perf the names of their functions.
add_profiling_variables() {
  WORKLOAD_ENV+=(PYTHONPERFSUPPORT=1)
  append_to_variable NODE_OPTIONS '--perf-basic-prof --interpreted-frames-native-stack'
  append_to_variable JAVA_TOOL_OPTIONS -XX:+PreserveFramePointer
}

append_to_variable() {
  local variable before=''
  for variable in "${WORKLOAD_ENV[@]}"; do [[ $variable != "$1="* ]] || before="${variable#*=} "; done
  WORKLOAD_ENV+=("$1=$before$2")
}

set_up_image() {
  local variable
  SERVER_ENV=() SERVER_SECRETS=()
  for variable in "${WORKLOAD_ENV[@]}"; do
    if [[ ! -s $WORKLOAD_DIR/secrets || $(hide_secrets <<<"$variable") == "$variable" ]]; then
      SERVER_ENV+=("$variable")
    else
      SERVER_SECRETS+=("$variable")
    fi
  done
}

set_up_source() {
  local certificate=()
  [[ ! -e $WORKLOAD_BUILD/cert.pem ]] || certificate=("TLS_CERT=$WORKLOAD_BUILD/cert.pem" "TLS_KEY=$WORKLOAD_BUILD/key.pem")
  write_variables "$SERVER_LOG.workload/variables" "${certificate[@]}" "${WORKLOAD_ENV[@]}"
  build_once tunelab-supervise || return
  SERVER_WRAPPER=("$REPLY")
  if [[ $RUNTIME == docker ]]; then
    # A container may not mount anything.
    SERVER_DIR=$1/source
    capture cp -a --reflink=auto "$WORKLOAD_BUILD/source" "$SERVER_DIR"
  else
    SERVER_WRAPPER+=(unshare --mount bash "$USERDATA/servers/workload-isolate.bash" "$1/source")
  fi
}

server_ready() {
  if port_is_free; then
    SERVER_ANSWER='nothing listens there'
    if : 2>/dev/null <>"/dev/tcp/::1/$SERVER_PORT"; then listens_beyond_loopback; fi
    return 1
  fi
  answers_rightly && listens_beyond_loopback
}

# The load comes from another host. Without `ss`, that is left for the load to find out.
listens_beyond_loopback() {
  local address loopback=''
  has ss || return 0
  while read -r _ _ _ address _; do
    [[ $address == *:"$SERVER_PORT" ]] || continue
    [[ $address =~ ^(\[?(::ffff:)?127\.|\[?::1\]?:[0-9]+$) ]] || return 0
    loopback=$address
  done < <(ss -ltn)
  [[ -n $loopback ]] || return 0
  SERVER_ANSWER="it listens only on $loopback, which the load cannot reach"
  SERVER_ADVICE="Make it listen on 0.0.0.0:\$PORT"
  return 1
}

answers_rightly() {
  local answer=$SERVER_LOG.answer headers=$WORK_DIR/workloads/$WORKLOAD_ID/ready-headers status wanted flags=(--http1.1)
  [[ $READY_PROTOCOL != http/2 ]] || flags=(--http2-prior-knowledge)
  # They may hold secrets, and any user of the host can read a command line.
  [[ ! -s $headers ]] || flags+=(--header "@$headers")
  : >"$answer"
  if ! status=$(curl --disable --silent --show-error --globoff --insecure --noproxy '*' --max-time 10 \
    --max-filesize 16777216 --write-out '%{http_code}' --output "$answer" "${flags[@]}" \
    "$READY_SCHEME://127.0.0.1:$SERVER_PORT$READY_PATH" 2>&1); then
    SERVER_ANSWER="GET $READY_PATH: ${status%%$'\n'*}"
    return 1
  fi
  read_file "$WORK_DIR/workloads/$WORKLOAD_ID/ready-body" && wanted=$REPLY
  read_file "$answer"
  [[ $status != "$READY_STATUS" || $REPLY != *"$wanted"* ]] || return 0
  REPLY=$(hide_secrets <<<"${REPLY:0:10000}")
  SERVER_ANSWER="GET $READY_PATH gave $status \"${REPLY:0:200}\", and \`ready\` wants $READY_STATUS${wanted:+ with \"$wanted\"}"
  if [[ $status != "$READY_STATUS" ]] && status_is_definite "$status" && ((SERVER_START_SECONDS <= USUAL_START_SECONDS)); then
    SERVER_ADVICE="Correct \`ready.path\` or \`ready.status\`. If the server answers so while it starts, set \`ready.timeout\` above ${USUAL_START_SECONDS}s"
  fi
  return 1
}

# A redirect or a refusal, other than those that mean "later".
status_is_definite() { [[ $1 == [34]?? ]] && ! contains "$1" 408 425 429; }

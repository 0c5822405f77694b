# The server of a workload file, as workload:ID or workload:ID.KNOBS. It has none of the built-in server's switches.

import lib/services

# A longer `ready.timeout` than the default marks a slow starter, which may give 404 until it has deployed.
USUAL_START_SECONDS=60

IFS=. read -r WORKLOAD_ID WORKLOAD_KNOBS <<<"$SERVER_ARGUMENT"
# A missing workload is for server_prepare to report: `status` and `revert` must still work.
if [[ -f $WORK_DIR/workloads/$WORKLOAD_ID/ready ]]; then
  read -r SERVER_PORT READY_SCHEME READY_PROTOCOL SERVER_START_SECONDS READY_STATUS READY_PATH \
    <"$WORK_DIR/workloads/$WORKLOAD_ID/ready"
fi
if read_file "$WORK_DIR/workloads/$WORKLOAD_ID/image-id"; then SERVER_IMAGE_ID=$REPLY; fi

server_prepare() {
  workload_load "$WORKLOAD_ID" || return
  read_file "$WORKLOAD_DIR/built-$WORKLOAD_KNOBS" && [[ -d $REPLY ]] ||
    fail "The workload \"$WORKLOAD_ID\" is not built on this host. Give its file to --server." || return
  WORKLOAD_BUILD=$REPLY SERVER_REVISION=$REPLY
  sandbox_load "$WORKLOAD_BUILD" || return
  # A secret is no part of the id, but a new value needs a new start.
  [[ ! -s $WORKLOAD_DIR/secrets ]] || SERVER_REVISION+=$(cksum <"$WORKLOAD_DIR/secrets")
  read_file "$WORKLOAD_DIR/start"
  if [[ -z $WORKLOAD_IMAGE ]]; then
    SERVER_COMMAND=(bash -ec "$REPLY")
    return
  fi
  SERVER_IMAGE=$WORKLOAD_IMAGE SERVER_COMMAND=()
  [[ -z $REPLY ]] || SERVER_COMMAND=(sh -ec "$REPLY")
  SERVER_REVISION+=$SERVER_IMAGE_ID
}

# Every start is a clean one: the build's files as they were built, and the services' data as it was set up.
server_setup() {
  local scratch kept=$WORKLOAD_BUILD kept_arm=()
  workload_stop && capture mkdir -m 700 "$SERVER_LOG.workload" && scratch_claim || return
  scratch=$REPLY
  ln -s "$WORKLOAD_DIR/secrets" "$SERVER_LOG.workload/secrets"
  make_log "$scratch/server.log" "$SERVER_LOG"

  if ((${#WORKLOAD_SERVICES[@]} > 0)); then
    choose_variables setup && workload_digest || return
    kept=$WORKLOAD_BUILD/set-up-$REPLY kept_arm=("$kept/arm")
    services_set_up_once "$WORKLOAD_BUILD" "$kept" "$scratch" 8>>"$kept.lock" &&
      capture cp -a --reflink=auto "$kept/data" "$scratch/data" || return
  fi
  SANDBOX_STEPS=(--layer "$kept/layer" --uncache "$kept/programs")
  choose_variables && sandbox_start "$WORKLOAD_BUILD" "$scratch/sandbox" "$scratch/data" - "${kept_arm[@]}" &&
    services_start "$scratch" && services_run reset || return
  if [[ -n $WORKLOAD_IMAGE ]]; then set_up_image; else set_up_source "$scratch" "$kept/layer"; fi
}

# choose_variables [setup]
choose_variables() {
  workload_begin_variables "$WORKLOAD_BUILD"
  workload_add_variables "$WORKLOAD_DIR/toolchains"
  add_own_variables "$@"
}

add_own_variables() {
  workload_add_variables "$WORKLOAD_DIR/env"
  workload_add_knobs "$WORKLOAD_KNOBS" "$1"
  services_add_variables "$WORKLOAD_BUILD"
}

add_server_variables() {
  WORKLOAD_ENV+=("PORT=$SERVER_PORT")
  [[ ${REQUEST[profile]} != on ]] || add_profiling_variables
}

# These make runtimes give perf the names of their functions.
add_profiling_variables() {
  WORKLOAD_ENV+=(PYTHONPERFSUPPORT=1)
  append_to_variable NODE_OPTIONS '--perf-basic-prof --interpreted-frames-native-stack'
  append_to_variable JAVA_TOOL_OPTIONS "-XX:+PreserveFramePointer -XX:CompileCommand=quiet$(java_keep_own_methods)"
}

# perf cannot name a method that was inlined, so the source's own packages and classes are not.
java_keep_own_methods() {
  local sources=(-r --include={'*.java','*.kt','*.scala'} "$WORKLOAD_BUILD/arm/source")
  {
    grep -hoE '^package +\w+(\.\w+){0,2}' "${sources[@]}" | sed 's/^package *//'
    grep -L '^package ' "${sources[@]}" | sed -nE 's#.*/(\w+)\.\w+$#\1#p'
  } | sort -u | awk 'NR <= 16 { printf " -XX:CompileCommand=dontinline,%s*::*", $0 }'
}

append_to_variable() {
  local variable before=''
  for variable in "${WORKLOAD_ENV[@]}"; do [[ $variable != "$1="* ]] || before="${variable#*=} "; done
  WORKLOAD_ENV+=("$1=$before$2")
}

set_up_image() {
  local variable
  # An image brings its own PATH and files.
  SERVER_ENV=() SERVER_SECRETS=() WORKLOAD_ENV=()
  add_own_variables && add_server_variables || return
  for variable in "${WORKLOAD_ENV[@]}"; do
    if [[ ! -s $WORKLOAD_DIR/secrets || $(hide_secrets <<<"$variable") == "$variable" ]]; then
      SERVER_ENV+=("$variable")
    else
      SERVER_SECRETS+=("$variable")
    fi
  done
}

# set_up_source SCRATCH LAYER
set_up_source() {
  add_server_variables
  write_variables "$SERVER_LOG.workload/variables" "${WORKLOAD_ENV[@]}"
  SERVER_WRAPPER=(env -i "$SUPERVISE" --variables "$SERVER_LOG.workload/variables" --chdir "$ARM/source")
  if [[ $RUNTIME == docker ]]; then set_up_container "$@"; else SERVER_WRAPPER+=("${ENTRANCE[@]}"); fi
}

# A container cannot enter the sandbox. It gets a copy of the arm, and the programs that the build installed.
set_up_container() {
  local name
  capture cp -a --reflink=auto "/proc/$SANDBOX/root$ARM" "$1/arm" || return
  SERVER_VOLUMES=("$1/arm:$ARM") SERVER_SHOWN=()
  if read_file "$WORKLOAD_BUILD/dependencies"; then SERVER_VOLUMES+=("$1/arm/source:/tunelab/${REPLY##*/}/source"); fi
  for name in usr opt; do
    [[ -d /$name && -d $2/$name && -n $(ls -A "$2/$name") ]] || continue
    capture mkdir -p "$1/shown/$name" &&
      capture mount -t overlay -o "ro,userxattr,lowerdir=$2/$name:/$name" tunelab "$1/shown/$name" || return
    SERVER_SHOWN["/$name"]=$1/shown/$name
  done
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
  local answer=$SERVER_LOG.workload/answer headers=$WORK_DIR/workloads/$WORKLOAD_ID/ready-headers status wanted flags=(--http1.1)
  local shown_path=$READY_PATH
  [[ ! -s $WORKLOAD_DIR/secrets ]] || shown_path=$(hide_secrets <<<"$READY_PATH")
  [[ $READY_PROTOCOL != http/2 ]] || flags=(--http2-prior-knowledge)
  # They and the path may hold secrets, and any user of the host can read a command line.
  [[ ! -s $headers ]] || flags+=(--header "@$headers")
  : >"$answer"
  printf 'url = "%s"\n' "$READY_SCHEME://127.0.0.1:$SERVER_PORT${READY_PATH//\\/\\\\}" >"$answer.request"
  if ! status=$(curl --disable --silent --show-error --globoff --insecure --noproxy '*' --max-time 10 \
    --max-filesize 16777216 --write-out '%{http_code}' --output "$answer" "${flags[@]}" \
    --config "$answer.request" 2>&1); then
    SERVER_ANSWER="GET $shown_path: ${status%%$'\n'*}"
    return 1
  fi
  read_file "$WORK_DIR/workloads/$WORKLOAD_ID/ready-body" && wanted=$REPLY
  read_file "$answer"
  [[ $status != "$READY_STATUS" || $REPLY != *"$wanted"* ]] || return 0
  REPLY=$(hide_secrets <<<"${REPLY:0:10000}")
  SERVER_ANSWER="GET $shown_path gave $status \"${REPLY:0:200}\", and \`ready\` wants $READY_STATUS${wanted:+ with \"$wanted\"}"
  if [[ $status != "$READY_STATUS" ]] && status_is_definite "$status" && ((SERVER_START_SECONDS <= USUAL_START_SECONDS)); then
    SERVER_ADVICE="Correct \`ready.path\` or \`ready.status\`."
    [[ $status != 500 ]] || SERVER_ADVICE='That is an error of its own.'
    SERVER_ADVICE+=" If the server answers so while it starts, set \`ready.timeout\` above ${USUAL_START_SECONDS}s"
  fi
  return 1
}

# A redirect, a refusal or a crash, other than those that mean "later".
status_is_definite() { [[ $1 == [34]?? || $1 == 500 ]] && ! contains "$1" 408 425 429; }

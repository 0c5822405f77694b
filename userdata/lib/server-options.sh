# The server's options: how it is built and started. They are the plan's rows of the kind `server`.

# An option that the plan leaves out is as a server starts life: untuned, and confined where Docker would do it.
# One that is not listed here is left to the server, whose own default must be the tweak's off state.
declare -gA STOCK_OPTIONS
STOCK_OPTIONS=(
  ['pinning']=off ['workers']=per-core ['optimize']=off ['march-native']=off ['io']=read-write
  ['idle-thread']=on ['steering']=off ['seccomp']=on
)
if whole_host && [[ $RUNTIME == process ]]; then STOCK_OPTIONS[seccomp]=off; fi

server_obeys() { [[ $SERVER_SWITCHES == all ]] || contains "$1" "$SERVER_SWITCHES"; }

# options_choose PLAN: fills WANT, WORKER_CPUS and WORKER_COUNT, and REFUSALS with what this kernel cannot do.
options_choose() {
  local id key value
  for key in "${!STOCK_OPTIONS[@]}"; do WANT[$key]=${SERVER_FIXED[$key]:-${STOCK_OPTIONS[$key]}}; done
  WANT['profile']=${REQUEST[profile]}
  while IFS=$FS read -r -u 5 id _ _ value _ && [[ -n $id ]]; do
    key=${id#server:}
    option_target "$key" "$value" || continue
    if ! defined server_probe || server_probe "$key" "$value"; then WANT[$key]=$value; else REFUSALS[$key]=$REASON; fi
  done 5<<<"$1"
  worker_cpus "${WANT[workers]}"
  WORKER_CPUS=${REPLY// /,}
  worker_count "${WANT[workers]}"
  WORKER_COUNT=$REPLY
}

# option_target KEY VALUE: what it should read as. Fails if this server or host cannot have it.
option_target() {
  [[ -n $SERVER ]] || fail 'No server runs on this host.' || return
  [[ -z ${SERVER_FIXED[$1]} ]] || fixed_because "$SERVER always has $1 ${SERVER_FIXED[$1]}." || return
  [[ $1 == seccomp || $1 == steering ]] || server_obeys "$1" ||
    fail "$SERVER has no such switch; tunelab-server has." || return
  case $1 in
  pinning | steering) needs_cpus 2 "${1^}" && REPLY=$2 ;;
  workers) needs_siblings && worker_count "$2" ;;
  seccomp) needs_no_inherited_filter && REPLY=$2 ;;
  *) REPLY=$2 ;;
  esac
}

# option_read KEY WORKER…: from the kernel where it can tell, else from the server, else from how it was started.
option_read() {
  case $1:$# in
  *:1) REPLY= ;;
  workers:*) REPLY=$(($# - 1)) ;;
  pinning:*) if processes_pinned "${@:2}"; then REPLY=on; else REPLY=off; fi ;;
  seccomp:*) if process_filtered "$2"; then REPLY=on; else REPLY=off; fi ;;
  *) { defined server_reports && server_reports "$1"; } || REPLY=${STARTED[$1]} ;;
  esac
}

# options_read_back PLAN: answers with results, like those of the host's settings.
options_read_back() {
  local id tweak choice value workers='' results=''
  if [[ -n $1 ]] && server_running; then process_leaves "$SERVER_PID" && workers=$REPLY; fi
  while IFS=$FS read -r -u 5 id tweak choice value _ && [[ -n $id ]]; do
    # shellcheck disable=SC2086
    option_read "${id#server:}" $workers
    option_judge "${id#server:}" "$choice" "$value" "$REPLY"
    results+=$id$FS$tweak$FS$choice$FS$REPLY
  done 5<<<"$1"
  REPLY=$results
}

# option_judge KEY CHOICE VALUE FOUND: answers with `state wanted found reason`.
option_judge() {
  local status=0 stock=${STOCK_OPTIONS[$1]}
  [[ -n $stock || $2 == on ]] || stock=$3
  option_target "$1" "$3" || status=$?
  local target=$REPLY
  if ((status == FIXED)); then
    row already "$3" "$4" "$REASON"
  elif ((status != 0)); then
    row unsupported "$3" "$4" "$REASON"
  elif [[ $4 == "$target" ]]; then
    if [[ $3 == "$stock" ]]; then row already "$target" "$4" ''; else row changed "$target" "$4" ''; fi
  elif [[ -n ${REFUSALS[$1]} ]]; then
    row unsupported "$target" "$4" "${REFUSALS[$1]}"
  else
    row failed "$target" "$4" "server $1: wanted \"$target\", found \"$4\"."
  fi
}

worker_cpus() {
  cpus_load
  if [[ $1 == per-cpu ]]; then REPLY=${CPUS[*]}; else cpus_one_per_core; fi
}

worker_count() {
  worker_cpus "$1"
  REPLY=${REPLY//[^ ]/}
  REPLY=$((${#REPLY} + 1))
}

processes_pinned() {
  local pid
  for pid; do
    process_field "$pid" Cpus_allowed_list && [[ $REPLY != *[-,]* ]] || return 1
  done
}

process_filtered() { process_field "$1" Seccomp && [[ $REPLY == 2 ]]; }

needs_siblings() {
  worker_count per-core
  ((REPLY < ${#CPUS[@]})) ||
    fail "The server's CPUs have no sibling threads, so each has a worker anyway. --lab aws has them on c5n."
}

needs_no_inherited_filter() {
  whole_host || ! process_filtered $$ ||
    fail 'The lab itself runs under a seccomp filter, which every server inherits. Use --lab vm or --lab aws.'
}

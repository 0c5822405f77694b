# The `irq-suspend-timeout` of the interface's queues, in nanoseconds.

import lib/build

napi_ids() { on_each_interface "napi:$1"; }

napi_tool() {
  [[ -n $NAPI_TOOL ]] || { build_once tunelab-napi && NAPI_TOOL=$REPLY; } || return
  cached "$NAPI_TOOL" "$@"
}

# One value if all queues agree, else one for each.
napi_read() {
  local first timeout
  napi_tool "$2" || fail "${REASON##*tunelab-napi: }." || return
  REPLY=${REPLY//$'\n'/ }
  for timeout in $REPLY; do
    [[ ${first:=$timeout} == "$timeout" ]] || return 0
  done
  REPLY=$first
}

napi_target() {
  local interface=$2 value=$3 found=$4 original=$5
  [[ $found != *' '* || -n $original ]] ||
    fail "The queues of $interface have timeouts that were set by hand, and are left alone." || return
  REPLY=$value
}

napi_write() { napi_tool "$2" "$3" || refused_if_unsupported; }

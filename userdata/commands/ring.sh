# ring start [flood] | ring finish: watches the first interface's transmit ring, for `tunelab check-noqueue`.
# `flood` also waits for one iperf3 client. `finish` prints JSON; `trace` in it is bpftrace's own.

import lib/build lib/interfaces lib/processes

# Both programs end by themselves if `finish` never comes.
LIFETIME_SECONDS=300

command_ring() {
  RING_DIR=$STATE_DIR/ring
  mkdir -p "$RING_DIR"
  interfaces_load
  INTERFACE=${INTERFACES[0]}
  case $* in
  start | 'start flood') ring_start "$2" || die "$REASON" ;;
  finish) ring_finish || die "$REASON" ;;
  *) usage 'Usage: tunelab-host ring start [flood] | ring finish' ;;
  esac
}

ring_start() {
  process_stop "$RING_DIR/iperf3.pid" && process_stop "$RING_DIR/trace.pid" && rm -f "$RING_DIR"/* || return
  [[ -z $1 ]] || flood_start || return
  trace_start || echo "$REASON" >"$RING_DIR/notice"
  ring_counters && echo "$REPLY" >"$RING_DIR/before"
}

# start_and_await NAME TEXT COMMAND…: waits for it to print TEXT.
start_and_await() {
  local log=$RING_DIR/$1.log pid
  detach "$log" "${@:3}"
  pid=$REPLY
  process_remember "$RING_DIR/$1.pid" "$pid"
  wait_until 90 printed_or_ended "$log" "$2" "$pid" && ! process_gone "$pid" ||
    fail "${3##*/} did not start: $(tail -n 5 "$log")"
}

printed_or_ended() { grep -qs "$2" "$1" || process_gone "$3"; }

flood_start() {
  build_once iperf3 &&
    start_and_await iperf3 listening timeout "$LIFETIME_SECONDS" "$REPLY" --server --one-off --forceflush
}

trace_start() {
  whole_host || fail "A namespace's interface has no ring. Use --lab aws." || return
  build_once bpftrace &&
    start_and_await trace watching "$REPLY" -f json -B line "$USERDATA/ring/depth.bt" "$INTERFACE" "$LIFETIME_SECONDS"
}

# Packets sent, and packets dropped by the device or its qdisc.
ring_counters() {
  local statistics=/sys/class/net/$INTERFACE/statistics in_qdisc=0
  capture tc -s qdisc show dev "$INTERFACE" root || return
  [[ ! $REPLY =~ dropped\ ([0-9]+) ]] || in_qdisc=${BASH_REMATCH[1]}
  REPLY="$(<"$statistics/tx_packets") $(($(<"$statistics/tx_dropped") + in_qdisc))"
}

ring_finish() {
  local packets dropped after size=null notice='' trace=''
  [[ -e $RING_DIR/before ]] || fail 'The ring is not being watched. Start with: ring start' || return
  read -r packets dropped <"$RING_DIR/before"
  ring_counters && after=$REPLY && process_stop "$RING_DIR/iperf3.pid" || return
  if read_file "$RING_DIR/notice"; then notice=$REPLY; else trace_finish && trace=$REPLY || return; fi
  if capture ethtool -g "$INTERFACE" && [[ $REPLY =~ Current.*TX:[[:blank:]]+([0-9]+) ]]; then size=${BASH_REMATCH[1]}; fi
  json_fields notice "$notice" trace "$trace"
  printf '{"packets":%d,"dropped":%d,"ringSize":%s,%s}\n' \
    $((${after% *} - packets)) $((${after#* } - dropped)) "$size" "$REPLY"
}

# bpftrace prints its counts as it ends.
trace_finish() {
  if process_recall "$RING_DIR/trace.pid"; then
    local pid=$REPLY
    signal_processes TERM "$pid"
    wait_until 60 process_gone "$pid" || fail 'bpftrace does not end.' || return
  fi
  REPLY=$(sed -n '/"@depth": {"/p' "$RING_DIR/trace.log")
}

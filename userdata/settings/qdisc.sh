# The `transmit` queueing discipline: noqueue, queueing for any, or one by name, such as fq. noqueue at the root
# serves every queue, as it would under mq, and leaves net.core.default_qdisc and the other interfaces alone.

# The handle tells our qdisc from the host's, and one that was asked for by name from any other.
QDISC_HANDLE=7e1a: NAMED_QDISC_HANDLE=7e1b:

qdisc_ids() { on_each_interface "qdisc:$1"; }

# qdisc_show INTERFACE: the root's handle, then the name of the qdiscs that hold packets, if any do.
qdisc_show() {
  local name handle place root=0: found=noqueue
  needs_program tc && cached tc qdisc show dev "$1" || return
  while read -r _ name handle place _; do
    [[ $place != root ]] || root=$handle
    if contains "$name" ingress clsact mq noqueue ''; then continue; fi
    if [[ $found == noqueue || $found == "$name" ]]; then found=$name; else found=mixed; fi
  done <<<"$REPLY"
  REPLY="$root $found"
}

qdisc_read() {
  qdisc_show "$2" || return
  if [[ $REPLY == *' noqueue' || $REPLY == "$NAMED_QDISC_HANDLE "* ]]; then REPLY=${REPLY#* }; else REPLY=queueing; fi
}

qdisc_target() {
  local interface=$2 value=$3 found=$4
  qdisc_show "$interface"
  [[ $REPLY != "0: $value" || $found != queueing ]] || { REPLY=queueing && return; }
  [[ $found == "$value" ]] || contains "${REPLY% *}" 0: "$QDISC_HANDLE" "$NAMED_QDISC_HANDLE" ||
    fail "$interface has a qdisc that was set by hand and could not be put back, so it is left alone." || return
  REPLY=$value
}

qdisc_write() {
  local interface=$2 name=$3
  # Without ours, the kernel goes back to the device's default.
  if qdisc_show "$interface" && contains "${REPLY% *}" "$QDISC_HANDLE" "$NAMED_QDISC_HANDLE"; then
    capture tc qdisc del dev "$interface" root || return
    CACHE=()
    qdisc_read transmit "$interface" || return
    [[ $REPLY != "$name" ]] || return 0
  fi
  queue_count "$interface" tx
  case $name:$REPLY in
  queueing:1)
    # The kernel's own default is mq on any NIC that could use more queues, and only those accept it.
    qdisc_put "$interface" root handle "$QDISC_HANDLE" mq || qdisc_put "$interface" root handle "$QDISC_HANDLE" pfifo_fast
    ;;
  queueing:*) qdisc_put "$interface" root handle "$QDISC_HANDLE" mq ;;
  noqueue:*) qdisc_put "$interface" root handle "$QDISC_HANDLE" noqueue ;;
  *:1) qdisc_put "$interface" root handle "$NAMED_QDISC_HANDLE" "$name" ;;
  *) qdisc_put_on_each_queue "$interface" "$name" "$REPLY" ;;
  esac
}

# qdisc_put_on_each_queue INTERFACE NAME QUEUES
qdisc_put_on_each_queue() {
  local queue class
  qdisc_put "$1" root handle "$NAMED_QDISC_HANDLE" mq || return
  for ((queue = 1; queue <= $3; queue++)); do
    printf -v class %s%x "$NAMED_QDISC_HANDLE" "$queue"
    qdisc_put "$1" parent "$class" "$2" || return
  done
}

qdisc_put() {
  if capture tc qdisc replace dev "$@"; then return; fi
  [[ $REASON != *'kind is unknown'* && $REASON != *'No such file'* ]] || return "$REFUSED"
  refused_if_unsupported
}

# The `transmit` queueing discipline: noqueue, or queueing. noqueue at the root serves every queue, as it
# would under mq, and leaves net.core.default_qdisc and the other interfaces alone.

QDISC_HANDLE=7e1a:

qdisc_ids() { on_each_interface "qdisc:$1"; }

# qdisc_show INTERFACE: the root's handle, then the name of the qdiscs that hold packets, if any do.
qdisc_show() {
  local name handle place root=0: found=noqueue
  needs_program tc && cached tc qdisc show dev "$1" || return
  while read -r _ name handle place _; do
    [[ $place != root ]] || root=$handle
    contains "$name" ingress clsact mq noqueue '' || found=$name
  done <<<"$REPLY"
  REPLY="$root $found"
}

qdisc_read() {
  qdisc_show "$2" || return
  if [[ $REPLY == *' noqueue' ]]; then REPLY=noqueue; else REPLY=queueing; fi
}

qdisc_target() {
  local interface=$2 value=$3 found=$4
  qdisc_show "$interface"
  [[ $found == "$value" ]] || contains "${REPLY% *}" 0: "$QDISC_HANDLE" ||
    fail "$interface has a qdisc that was set by hand and could not be put back, so it is left alone." || return
  REPLY=$value
}

qdisc_write() {
  local interface=$2 name=$3
  # Without ours, the kernel goes back to the device's default.
  if qdisc_show "$interface" && [[ $REPLY == "$QDISC_HANDLE "* ]]; then
    capture tc qdisc del dev "$interface" root || return
    CACHE=()
    qdisc_read transmit "$interface" || return
    [[ $REPLY != "$name" ]] || return 0
  fi
  if [[ $name == queueing ]]; then
    queue_count "$interface" tx
    if ((REPLY > 1)); then name=mq; else name=pfifo_fast; fi
  fi
  capture tc qdisc replace dev "$interface" root handle "$QDISC_HANDLE" "$name" || refused_if_unsupported
}

# The sizes of the NIC's rings, by the names of `ethtool -G`: a number, or max.

declare -gA RING_LABELS
RING_LABELS=(['rx']=RX ['tx']=TX ['rx-mini']='RX Mini' ['rx-jumbo']='RX Jumbo')

ring_ids() { on_each_interface "ring:$1"; }

ring_read() {
  needs_program ethtool || return
  ethtool_size -g "$2" "${RING_LABELS[$1]}" current ||
    fail "$2 has no $1 ring that can be resized. The ENA NIC of --lab aws has rx and tx."
}

ring_target() {
  local key=$1 interface=$2 size=$3
  ethtool_size -g "$interface" "${RING_LABELS[$key]}" maximum || return
  [[ $size != max ]] || return 0
  ((size <= REPLY)) || fail "The $key ring of $interface holds at most $REPLY." || return
  REPLY=$size
}

# The driver takes the link down and asks for its interrupts again.
ring_linked() { REPLY=irq:affinity@$2; }

ring_write() { capture ethtool -G "$2" "$1" "$3" || refused_if_unsupported; }

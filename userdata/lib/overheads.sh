# A new namespace has none of the costs that the stages remove. Before its first tuning, a server's is
# made to resemble a stock host that runs Docker and dhclient; that is then its untouched state.

overheads_add() {
  local interface
  [[ $ROLE == server && ! -e $STATE_DIR/burdened ]] || return 0
  interfaces_load
  overhead_add netfilter:nat present
  for interface in "${INTERFACES[@]}"; do
    overhead_add "dhcp:tap@$interface" present
    overhead_add "qdisc:transmit@$interface" queueing
    overhead_add "offload:gro@$interface" on
  done
  CACHE=()
  : >"$STATE_DIR/burdened"
}

# overhead_add ID VALUE. One that cannot be added shows in the state of its tweak.
overhead_add() {
  kind_load "${1%%:*}"
  setting_call read "$1" && { [[ $REPLY == "$2" ]] || setting_call write "$1" "$2"; } || log "no $1 overhead: $REASON"
}

# This sysctl exists only in the machine's own network namespace.
require_own_network() {
  [[ ! -e /proc/sys/net/core/netdev_max_backlog ]] ||
    die "$HOST_CONF says scope=namespace, but this is the machine's own network. Nothing was changed."
}

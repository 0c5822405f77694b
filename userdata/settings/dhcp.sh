# The `tap`: dhclient's packet socket, which is offered every packet: present or absent.
# systemd-networkd keeps none, and is never touched.

import lib/processes

dhcp_ids() { on_each_interface "dhcp:$1"; }

dhcp_read() {
  local protocol index found=absent
  [[ -r /proc/net/packet ]] || fail 'This kernel has no packet sockets.' || return
  read_file "/sys/class/net/$2/ifindex"
  while read -r _ _ _ protocol index _; do
    [[ $protocol != 0003 || ($index != "$REPLY" && $index != 0) ]] || found=present
  done </proc/net/packet
  REPLY=$found
}

dhcp_target() {
  local interface=$2 value=$3 found=$4 saved=("$STATE_DIR/dhclient/$2"/*)
  if [[ $found == absent && ${#saved[@]} == 0 ]]; then
    fixed_because 'No DHCP client holds a packet socket here.'
  elif [[ $found:$value == present:absent ]] && ! dhclients_find "$interface"; then
    fail "The packet socket on $interface is not dhclient's, and is left alone. \`ss --packet -p\` names its owner."
  else
    REPLY=$value
  fi
}

dhcp_write() {
  if [[ $3 == present ]]; then dhclients_start "$2"; else addresses_keep "$2" && dhclients_stop "$2"; fi &&
    tap_await "$2" "$3"
}

# tap_await INTERFACE present|absent
tap_await() { wait_until 20 tap_is "$@" || fail "The packet socket on $1 is not $2 after 20 s."; }

tap_is() { dhcp_read tap "$1" && [[ $REPLY == "$2" ]]; }

# dhclients_find INTERFACE: their process ids, for IPv4 and IPv6.
dhclients_find() {
  local pid pids=''
  processes_named dhclient
  for pid in $REPLY; do
    if grep -qszxF "$1" "/proc/$pid/cmdline"; then pids+=" $pid"; fi
  done
  REPLY=$pids
  [[ -n $pids ]]
}

# addresses_leased INTERFACE: those that would expire without a DHCP client. Those from a router's adverts would not.
addresses_leased() {
  local family address leased=''
  capture ip -o address show dev "$1" dynamic || return
  while read -r _ _ family address _; do
    [[ $family != inet && $address != */128 ]] || leased+=" $address"
  done <<<"$REPLY"
  REPLY=${leased# }
}

# At boot the first lease may not have come yet.
has_address() { capture ip -o -4 address show dev "$1" scope global && [[ -n $REPLY ]]; }

# If this fails the client must stay: the host would vanish when its lease ended.
addresses_keep() {
  local address
  wait_until 60 has_address "$1" || fail "$1 has no address yet, so dhclient was left running." || return
  addresses_leased "$1" || return
  for address in $REPLY; do
    capture ip address change "$address" dev "$1" valid_lft forever preferred_lft forever ||
      fail "dhclient was left running. $REASON" || return
  done
  addresses_leased "$1" || return
  [[ -z $REPLY ]] || fail "$REPLY would still expire, so dhclient was left running."
}

dhclients_stop() {
  local pid pids folder=$STATE_DIR/dhclient/$1
  dhclients_find "$1" || fail "No dhclient serves $1." || return
  read -ra pids <<<"$REPLY"
  rm -rf "$folder" && mkdir -p "$folder" || return
  for pid in "${pids[@]}"; do cat "/proc/$pid/cmdline" >"$folder/$pid" || return; done
  sync
  # Not `dhclient -x` or -r, which would give the address up.
  signal_processes TERM "${pids[@]}"
  tap_await "$1" absent || return
  # A renewal may have come in between.
  addresses_keep "$1" || { dhclients_start "$1" && return 1; }
}

dhclients_start() {
  local file word words
  for file in "$STATE_DIR/dhclient/$1"/*; do
    words=()
    while IFS= read -r -d '' word; do words+=("$word"); done <"$file"
    detach "$STATE_DIR/dhclient.log" "${words[@]}"
  done
}

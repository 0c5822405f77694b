# In a namespace, tunelab-tap holds a packet socket like dhclient's.

import lib/build settings/dhcp

dhcp_target() { REPLY=$3; }

dhcp_write() {
  local record=$STATE_DIR/tap-$2.pid
  process_stop "$record" || return
  if [[ $3 == present ]]; then
    build_once tunelab-tap || return
    detach_remembered "$record" "$STATE_DIR/tap.log" "$REPLY" "$2"
  fi
  tap_await "$2" "$3"
}

# The `queues` over which RSS spreads connections: all, or the first so many.

rss_ids() { on_each_interface "rss:$1"; }

rss_read() {
  local queue index=0 used=0 entries
  rss_entries "$2" || fail "$2 has no RSS table. The ENA NIC of --lab aws has." || return
  entries=$REPLY
  for queue in $entries; do ((queue < used)) || used=$((queue + 1)); done
  for queue in $entries; do
    ((queue == index++ % used)) || fail "The RSS table of $2 was set by hand, and is left alone." || return
  done
  queue_count "$2" rx
  if ((used == REPLY)); then REPLY=all; else REPLY=$used; fi
}

rss_target() {
  local interface=$2 count=$3
  queue_count "$interface" rx
  [[ $count != all && $count != "$REPLY" ]] || { REPLY=all && return; }
  ((count < REPLY)) || fail "$interface has only $REPLY queues." || return
  REPLY=$count
}

rss_write() {
  local spread=(equal "$3")
  [[ $3 != all ]] || spread=(default)
  capture ethtool -X "$2" "${spread[@]}" || refused_if_unsupported
}

# The number of `queues` that the NIC uses. One that counts them apart has `rx` and `tx` too, and where
# those differ its `queues` is both numbers.

channels_ids() { on_each_interface "channels:$1"; }

channels_read() {
  local interface=$2 rx
  needs_program ethtool || return
  cached ethtool -l "$interface" || fail "$interface cannot change its number of queues. Use --lab aws." || return
  if [[ $1 != queues ]]; then
    ethtool_size -l "$interface" "${1^^}" current
  elif ! channels_are_combined "$interface"; then
    ethtool_size -l "$interface" RX current && rx=$REPLY && ethtool_size -l "$interface" TX current || return
    [[ $REPLY == "$rx" ]] || REPLY="$rx $REPLY"
  fi
}

# Answers with their number.
channels_are_combined() { ethtool_size -l "$1" Combined current && ((REPLY > 0)); }

channels_target() {
  local key=$1 interface=$2 count=$3 label=${1^^}
  needs_cpus "$count" "$key=$count" || return
  if [[ $key == queues ]]; then
    if channels_are_combined "$interface"; then label=Combined; else label=RX; fi
  fi
  ethtool_size -l "$interface" "$label" maximum || return
  ((count <= REPLY)) ||
    fail "$interface has at most $REPLY queues. Deploy --lab aws with a larger -c serverType." || return
  if [[ $key:$label == queues:RX ]] && ethtool_size -l "$interface" TX maximum && ((REPLY < count)); then
    REPLY="$count $REPLY"
  else
    REPLY=$count
  fi
}

# The driver makes its queues anew, and their settings are lost.
channels_linked() {
  local ids=({irq:affinity,xps:map,rps:cpus,rfs:flows}"@$2")
  channels_are_combined "$2" || ids+=(channels:{queues,rx,tx}"@$2")
  REPLY=${ids[*]}
}

channels_write() {
  local counts=("$1" "$3")
  if [[ $1 == queues ]]; then
    if channels_are_combined "$2"; then counts=(combined "$3"); else counts=(rx "${3% *}" tx "${3#* }"); fi
  fi
  capture ethtool -L "$2" "${counts[@]}" || refused_if_unsupported
}

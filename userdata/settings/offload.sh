# Features of the NIC, by the names of `ethtool -K`: on or off. One that was asked for, but depends on
# another that is off, reads `off [requested on]`.

# As `ethtool -k` shows them.
declare -gA OFFLOAD_LABELS
OFFLOAD_LABELS=(
  ['gro']=generic-receive-offload ['gso']=generic-segmentation-offload ['tso']=tcp-segmentation-offload
  ['lro']=large-receive-offload ['ufo']=udp-fragmentation-offload ['sg']=scatter-gather ['rx']=rx-checksumming
  ['tx']=tx-checksumming ['rxvlan']=rx-vlan-offload ['txvlan']=tx-vlan-offload ['ntuple']=ntuple-filters
  ['rxhash']=receive-hashing
)

offload_ids() { on_each_interface "offload:$1"; }

# offload_show KEY INTERFACE. ethtool indents the members of a group, such as tso, and shows requests only on them.
offload_show() {
  local pattern=$'\n(\t?)'"${OFFLOAD_LABELS[$1]:-$1}"$': ([^\n]*)((\n\t[^\n]*)*)'
  needs_program ethtool && cached ethtool -k "$2" || return
  [[ $REPLY =~ $pattern ]] || fail "$2 has no $1." || return
  REPLY=${BASH_REMATCH[2]}
  [[ ${BASH_REMATCH[1]}$REPLY != off || ${BASH_REMATCH[3]} != *'requested on'* ]] || REPLY='off [requested on]'
}

offload_read() { offload_show "$1" "$2" && REPLY=${REPLY% \[fixed\]}; }

offload_target() {
  local key=$1 interface=$2 value=$3 found=$4
  [[ $found == "$value" ]] || { offload_show "$key" "$interface" && [[ $REPLY != *fixed* ]]; } ||
    fail "The driver of $interface keeps $key $found." || return
  REPLY=$value
}

# Only the request can be put back. Whether it is met depends on the other features.
offload_restored() {
  local original=${3##* } found=${4##* }
  if [[ ${found%]} == "${original%]}" ]]; then REPLY=$4; else REPLY=${original%]}; fi
}

# Which features depend on which is up to the driver, except that only its own kin depend on GRO.
offload_linked() {
  local key label state ids=''
  [[ $1 != gro ]] || { REPLY="offload:lro@$2 offload:rx-gro-hw@$2" && return; }
  cached ethtool -k "$2"
  for key in "${!OFFLOAD_LABELS[@]}"; do REPLY=${REPLY/$'\n'${OFFLOAD_LABELS[$key]}:/$'\n'$key:}; done
  while read -r label state; do
    [[ $label != *: || $state == *fixed* ]] || ids+=" offload:${label%:}@$2"
  done <<<"$REPLY"
  REPLY=$ids
}

offload_write() {
  if capture ethtool -K "$2" "$1" "$3"; then return; fi
  [[ $REPLY == *'not change'* ]] || refused_if_unsupported || return
  # ethtool also says that when only the request has changed.
  CACHE=()
  offload_read "$1" "$2" && [[ $REPLY == "$3" ]] || return "$REFUSED"
}

# Features of the NIC, by the names of `ethtool -K`: on or off. One that was asked for, but depends on
# another that is off, reads `off [requested on]`.

declare -gA OFFLOAD_SHORT_NAMES
OFFLOAD_SHORT_NAMES=(
  ['generic-receive-offload']=gro ['generic-segmentation-offload']=gso ['tcp-segmentation-offload']=tso
  ['large-receive-offload']=lro ['udp-fragmentation-offload']=ufo ['scatter-gather']=sg ['rx-checksumming']=rx
  ['tx-checksumming']=tx ['rx-vlan-offload']=rxvlan ['tx-vlan-offload']=txvlan ['ntuple-filters']=ntuple
  ['receive-hashing']=rxhash
)

offload_ids() { on_each_interface "offload:$1"; }

# offloads_load INTERFACE: puts each feature in CACHE under its id, and answers with the ids of those that can change.
offloads_load() {
  local line id group ids=''
  if [[ -z ${CACHE["offload@$1"]} ]]; then
    needs_program ethtool && capture ethtool -k "$1" || return
    while IFS= read -r line; do
      [[ $line == *': o'* ]] || continue
      id=${line%%:*}
      id=offload:${OFFLOAD_SHORT_NAMES[$id]:-${id#$'\t'}}@$1
      CACHE[$id]=${line#*: }
      [[ $line == *fixed* ]] || ids+=" $id"
      # ethtool indents the members of a group, such as tso, and does not repeat their requests for the group.
      [[ $line == $'\t'* ]] || group=$id
      [[ ${CACHE[$group]}:$line != off:*'requested on'* ]] || CACHE[$group]=${line#*: }
    done <<<"$REPLY"
    CACHE["offload@$1"]="$ids "
  fi
  REPLY=${CACHE["offload@$1"]}
}

offload_read() {
  offloads_load "$2" || return
  REPLY=${CACHE["offload:$1@$2"]% \[fixed\]}
  [[ -n $REPLY ]] || fail "$2 has no $1."
}

offload_target() {
  local key=$1 interface=$2 value=$3 found=$4
  [[ ${CACHE["offload:$key@$interface"]} != *fixed* || $found == "$value" ]] ||
    fail "The driver of $interface keeps $key $found." || return
  REPLY=$value
}

# Only the request can be put back. Whether it is met depends on the other features.
offload_restored() {
  local original=${3##* } found=${4##* }
  if [[ ${found%]} == "${original%]}" ]]; then REPLY=$4; else REPLY=${original%]}; fi
}

# Which features depend on which is up to the driver.
offload_linked() { offloads_load "$2"; }

offload_write() {
  if capture ethtool -K "$2" "$1" "$3"; then return; fi
  [[ $REPLY == *'not change'* ]] || refused_if_unsupported || return
  # ethtool also says that when only the request has changed.
  CACHE=()
  offload_read "$1" "$2" && [[ $REPLY == "$3" ]] || return "$REFUSED"
}

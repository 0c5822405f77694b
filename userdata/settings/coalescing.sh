# Interrupt moderation, by the names of `ethtool -C`.

coalescing_ids() { on_each_interface "coalescing:$1"; }

coalescing_read() {
  local label=${1/adaptive-rx/Adaptive RX}
  local pattern=$'\n'"${label/adaptive-tx/Adaptive RX: [^ ]+ +TX}:[[:blank:]]*([^[:space:]]+)"
  needs_program ethtool || return
  cached ethtool -c "$2" || fail "$2 cannot moderate its interrupts. The ENA NIC of --lab aws can." || return
  [[ $REPLY =~ $pattern ]] && REPLY=${BASH_REMATCH[1]} || REPLY=n/a
  [[ $1:$REPLY != adaptive-?x:n/a ]] || REPLY=off
  [[ $REPLY != n/a ]] || fail "The driver of $2 has no $1."
}

# Some drivers keep one interval for both directions, or reset the others when adapting goes on or off.
coalescing_linked() {
  local ids=(coalescing:{adaptive-{rx,tx},{rx,tx}-{usecs,frames}}"@$2")
  REPLY=${ids[*]}
}

coalescing_write() {
  local key=$1 interface=$2 value=$3 adaptive=adaptive-${1%-usecs} reason
  if capture ethtool -C "$interface" "$key" "$value"; then return; fi
  reason=$REASON
  # Intel's drivers take an interval only while they do not adapt it.
  if [[ $key == ?x-usecs ]] && coalescing_read "$adaptive" "$interface" && [[ $REPLY == on ]] &&
    capture ethtool -C "$interface" "$adaptive" off "$key" "$value"; then
    capture ethtool -C "$interface" "$adaptive" on
  else
    fail "$reason" || refused_if_unsupported
  fi
}

# The network interfaces to tune, and their queues.

# Fills the array INTERFACES: those in host.conf, or else every NIC that is up, the default route's first.
interfaces_load() {
  ((${#INTERFACES[@]} == 0)) || return 0
  local name
  # shellcheck disable=SC2206
  INTERFACES=(${CONF[interfaces]})
  ((${#INTERFACES[@]})) || interfaces_discover
  ((${#INTERFACES[@]})) || die "No network interface is up. Name one with interfaces= in $HOST_CONF."
  for name in "${INTERFACES[@]}"; do
    [[ $name != */* && -d /sys/class/net/$name/queues ]] ||
      die "There is no interface \"$name\". Correct interfaces= in $HOST_CONF."
  done
}

interfaces_discover() {
  local name destination folder
  while read -r name destination _; do
    if [[ $destination == 00000000 ]] && ! contains "$name" "${INTERFACES[@]}"; then INTERFACES+=("$name"); fi
  done </proc/net/route
  for folder in /sys/class/net/*; do
    name=${folder##*/}
    [[ -e $folder/device ]] || ! whole_host || continue
    if read_file "$folder/operstate" && [[ $REPLY == up ]] && ! contains "$name" "${INTERFACES[@]}"; then
      INTERFACES+=("$name")
    fi
  done
}

# queue_count INTERFACE rx|tx
queue_count() {
  local queues=("/sys/class/net/$1/queues/$2"-*)
  REPLY=${#queues[@]}
}

# The driver's name; veth and its like have none.
interface_driver() {
  read_file "/sys/class/net/$1/device/uevent" && [[ $REPLY =~ DRIVER=([^[:space:]]+) ]] || { REPLY='' && return 1; }
  REPLY=${BASH_REMATCH[1]}
}

# ethtool_size -l|-g INTERFACE LABEL maximum|current: a number of queues, or the size of a ring.
ethtool_size() {
  local pattern=$'\n'"$3:[[:blank:]]+([1-9][0-9]*).*Current.*"$'\n'"$3:[[:blank:]]+([0-9]+)"
  cached ethtool "$1" "$2" && [[ $REPLY =~ $pattern ]] || fail "\`ethtool $1 $2\` shows no $3." || return
  if [[ $4 == maximum ]]; then REPLY=${BASH_REMATCH[1]}; else REPLY=${BASH_REMATCH[2]}; fi
}

# rss_entries INTERFACE: the queue of each entry in the RSS table. Fails if the NIC has none.
rss_entries() {
  local index entries all=
  has ethtool && cached ethtool -x "$1" || return
  while read -r index entries; do
    [[ ! $index =~ ^[0-9]+:$ ]] || all+=" $entries"
  done <<<"$REPLY"
  REPLY=$all
  [[ -n $all ]]
}

# queue_files_read INTERFACE rx|tx FILE: a number or a CPU mask for each queue.
queue_files_read() {
  local queue count values=
  queue_count "$1" "$2"
  count=$REPLY
  for ((queue = 0; queue < count; queue++)); do
    read_file "/sys/class/net/$1/queues/$2-$queue/$3" && [[ -n $REPLY ]] ||
      fail "$1 has no $3: that takes a kernel built for it and, for XPS, several queues." || return
    mask_plain "$REPLY"
    values+=" $REPLY"
  done
  REPLY=${values# }
}

# queue_files_write INTERFACE rx|tx FILE VALUES
queue_files_write() {
  local value queue=0
  for value in $4; do
    mask_for_kernel "$value"
    write_kernel_file "/sys/class/net/$1/queues/$2-$((queue++))/$3" "$REPLY" || return
  done
}

# fit_to_queues ORIGINAL FOUND [DEFAULT]: a word for each queue that there is now. One that the untouched
# host did not have gets DEFAULT, or else stays as found.
fit_to_queues() {
  local index original found
  read -ra original <<<"$1"
  read -ra found <<<"$2"
  for index in "${!found[@]}"; do found[index]=${original[index]:-${3:-${found[index]}}}; done
  REPLY=${found[*]}
}

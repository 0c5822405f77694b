# shellcheck shell=bash
# The host's side of `tunelab diagnose`. It is sent to the host as one text, after lib/queue-irqs,
# trial/counters, trial/profile and diagnose/surroundings, so that nothing has to be installed there.

PROFILE_MOST_HERTZ=299 PROFILE_KEEPS_MAPS=yes

# watch NAME=VALUE…: prints its findings in parts, each after a line of `boundary` and the part's name.
watch() {
  local pair interfaces
  local -A job
  for pair; do job[${pair%%=*}]=${pair#*=}; done
  watch_find_server
  if [[ $COUNTERS_PID != self ]]; then watch_choose_oldest; fi
  COUNTERS_LISTENERS=$(counters_listeners "${job[port]}")
  mapfile -t interfaces <<<"$(watch_interfaces)"
  [[ -n ${interfaces[0]} ]] || interfaces=()

  # The only files that it writes: a pipe to wait on, lists of sockets, and perf's samples.
  WATCH_FOLDER=$(mktemp -d)
  trap watch_clean_up EXIT
  trap 'exit 143' TERM HUP INT PIPE
  mkfifo "$WATCH_FOLDER/pause"
  exec 7<>"$WATCH_FOLDER/pause"

  watch_part facts
  watch_facts
  watch_part locality
  watch_locality
  watch_part surroundings/before
  surroundings_snapshot "${job[port]}"
  watch_part before
  counters_snapshot "${job[port]}" "${interfaces[@]}"
  if [[ -n ${job[profile]} ]]; then watch_start_profile; fi
  watch_part samples
  watch_series
  watch_part connections
  cat "$WATCH_FOLDER/connections"
  # The server may have started again, or replaced its workers.
  COUNTERS_LISTENERS=$(counters_listeners "${job[port]}")
  watch_part after
  counters_snapshot "${job[port]}" "${interfaces[@]}"
  watch_part surroundings/after
  surroundings_snapshot "${job[port]}"
  watch_part ending
  watch_ending
  if [[ -n ${job[profile]} ]]; then watch_finish_profile; fi
  watch_part end
}

# Ends early if the server's container does. The connections are listed at six of the steps, at most.
watch_series() {
  local step listing every=$(((job[steps] + 4) / 5))
  : >"$WATCH_FOLDER/connections"
  for ((step = 0; step <= job[steps]; step++)); do
    watch_has_namespace && counters_sample || return 0
    listing=
    if ((step % every == 0)) && surroundings_are_listable; then
      # Within the pause, or a long list would lengthen the watch.
      surroundings_connections >>"$WATCH_FOLDER/connections" &
      listing=$!
    fi
    ((step == job[steps])) || counters_pause "${job[step_seconds]}"
    [[ -z $listing ]] || wait "$listing"
  done
}

watch_has_namespace() { [[ -e /proc/$COUNTERS_PID/net/dev ]]; }

watch_ending() {
  if ! watch_has_namespace; then
    echo gone
  elif watch_listens "$COUNTERS_PID" "${job[port]}"; then
    echo listening
  else
    echo closed
  fi
}

# perf would otherwise outlive a lost connection, and sample the host for the rest of its time.
watch_clean_up() {
  local recorder children=()
  if [[ -f $WATCH_FOLDER/profile/recorder ]] && profile_is_recording "$WATCH_FOLDER/profile"; then
    recorder=$(<"$WATCH_FOLDER/profile/recorder")
    read -r -a children <<<"$(cat "/proc/$recorder/task/$recorder/children")"
  fi
  rm -rf "$WATCH_FOLDER"
  if [[ -n ${children[0]-} ]]; then kill "$recorder" "${children[@]}"; fi
}

watch_part() { printf '\n%s %s\n' "${job[boundary]}" "$1"; }

watch_refuse() {
  echo "$*" >&2
  exit 2
}

# watch_listens PID PORT: whether anything listens on the port in that process's network namespace.
watch_listens() {
  local table
  for table in "/proc/$1"/net/tcp{,6}; do
    # Listeners come first, and the connections after them may be very many.
    awk -v port="$(printf ':%04X$' "$2")" '
      NR > 1 && $4 != "0A" { exit }
      $2 ~ port { found = 1; exit }
      END { exit !found }' "$table" 2>/dev/null && return
  done
  return 1
}

# watch_namespaces PORT: one process of each network namespace in which the port has a listener.
watch_namespaces() {
  local pid
  for pid in $(stat -c '%i %n' /proc/[0-9]*/net/dev 2>/dev/null | awk -F'[ /]' '!seen[$1]++ { print $4 }'); do
    if watch_listens "$pid" "$1"; then echo "$pid"; fi
  done
}

# Sets COUNTERS_PID, and changes the port to a container's own where Docker has published it.
watch_find_server() {
  local found
  if [[ -n ${job[pid]} ]]; then
    [[ -d /proc/${job[pid]} ]] || watch_refuse "There is no process ${job[pid]}. Correct --pid, or leave it out."
    watch_listens "${job[pid]}" "${job[port]}" ||
      watch_refuse "Nothing listens on TCP port ${job[port]} in the network namespace of process ${job[pid]}."
    [[ /proc/${job[pid]}/net/dev -ef /proc/self/net/dev ]] || COUNTERS_PID=${job[pid]}
  elif watch_listens self "${job[port]}"; then
    watch_follow_docker_proxy
  else
    mapfile -t found <<<"$(watch_namespaces "${job[port]}")"
    [[ -n ${found[0]} ]] || watch_refuse "Nothing listens on TCP port ${job[port]}, on the host or in a container." \
      "\`ss -ltn\` lists the ports. For a container, give the port inside it."
    ((${#found[@]} == 1)) || watch_refuse "Port ${job[port]} has a listener in ${#found[@]} containers, those of" \
      "the processes ${found[*]}. Choose one with --pid."
    COUNTERS_PID=${found[0]}
  fi
}

# The namespace is read through one of its processes, which must outlast the watch. A worker may not.
watch_choose_oldest() {
  local folder stat fields earliest='' oldest=$COUNTERS_PID
  for folder in /proc/[0-9]*; do
    [[ $folder/net/dev -ef /proc/$COUNTERS_PID/net/dev ]] && read -r stat 2>/dev/null <"$folder/stat" || continue
    read -r -a fields <<<"${stat##*) }"
    if [[ -z $earliest ]] || ((fields[19] < earliest)); then earliest=${fields[19]} oldest=${folder#/proc/}; fi
  done
  COUNTERS_PID=$oldest
}

# The command line of each. Any process may end while the list is read.
watch_docker_proxies() {
  local folder name
  for folder in /proc/[0-9]*; do
    read -r name 2>/dev/null <"$folder/comm" && [[ $name == docker-proxy ]] || continue
    tr '\0' ' ' <"$folder/cmdline"
    echo
  done
}

watch_follow_docker_proxy() {
  local pid words target='-container-ip ([0-9.]+) -container-port ([0-9]+)'
  words=$(watch_docker_proxies | grep -e "-proto tcp .*-host-port ${job[port]} ") || return 0
  [[ $words =~ $target ]] || return 0
  local address=${BASH_REMATCH[1]}
  job[port]=${BASH_REMATCH[2]}
  for pid in $(watch_namespaces "${job[port]}"); do
    if grep -qe "-- ${address//./\\.}\$" "/proc/$pid/net/fib_trie"; then COUNTERS_PID=$pid; fi
  done
  [[ $COUNTERS_PID != self ]] ||
    watch_refuse "Docker passes that port to $address:${job[port]}, but nothing listens there."
}

# The NICs that are up. A container's packets cross them too.
watch_interfaces() {
  local name
  while read -r name _; do
    name=${name%%:*}
    if [[ -e /sys/class/net/$name/device && $(<"/sys/class/net/$name/operstate") != down ]]; then echo "$name"; fi
  done </proc/net/dev
}

watch_facts() {
  printf '%s=%s\n' host "$HOSTNAME" kernel "$(uname -r)" arguments "$(</proc/cmdline)" user "$EUID" \
    port "${job[port]}" container "${COUNTERS_PID#self}"
}

watch_locality() {
  local steer=${job[steer]:-tunelab-steer}
  if command -v "$steer" >/dev/null; then
    counters_in_network "$steer" --port "${job[port]}" --locality --json 2>&1 || echo
  else
    echo 'tunelab-steer is not on the PATH.'
  fi
}

watch_start_profile() {
  local scope=server name=
  # Only the first pid namespace has the kernel's threads.
  if ((EUID == 0)) && [[ -r /proc/2/comm && $(</proc/2/comm) == kthreadd ]]; then scope=host; fi
  if [[ -n $COUNTERS_LISTENERS ]]; then name=$(<"/proc/${COUNTERS_LISTENERS%%$'\n'*}/comm"); fi
  profile_start "$WATCH_FOLDER/profile" "${job[seconds]}" "$scope" "$name" "${job[port]}"
}

watch_finish_profile() {
  local file
  profile_finish "$WATCH_FOLDER/profile"
  for file in "$WATCH_FOLDER"/profile/*; do
    watch_part "profile/${file##*/}"
    base64 "$file"
  done
}

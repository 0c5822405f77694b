# Processes that outlive the command that started them.

# detach LOG COMMAND…: starts it in a session of its own, holding nothing of ours. Answers with its id.
detach() { detach_remembered /dev/null "$@"; }

# detach_remembered FILE LOG COMMAND…: the process records itself in FILE, so that a kill of the engine cannot lose it.
detach_remembered() {
  local pid scope=()
  # Its own cgroup keeps it alive when the unit or session that ran the engine ends.
  if whole_host && [[ -d /run/systemd/system ]]; then scope=(systemd-run --scope --quiet); fi
  {
    process_identity "$BASHPID" && echo "$REPLY" 1<>"$1"
    exec setsid "${scope[@]}" "${@:3}"
  } </dev/null >"$2" 2>&1 3>&- 4>&- 5>&- 6>&- 7>&- 8>&- 9>&- &
  pid=$!
  disown
  process_remember "$1" "$pid"
  REPLY=$pid
}

# process_identity PID: what tells a live process from a later one with the same id.
process_identity() {
  local fields
  read_file "/proc/$1/stat" 2>/dev/null || return 1
  # shellcheck disable=SC2206
  fields=(${REPLY##*) })
  [[ ${fields[0]} == [^ZX] ]] && REPLY="$1 ${fields[19]} $BOOT_ID"
}

# process_remember FILE PID
process_remember() {
  process_identity "$2" || REPLY=
  printf '%s\n' "$REPLY" >"$1"
}

# process_recall FILE: the id, if that very process still runs.
process_recall() {
  read_file "$1" && [[ -n $REPLY ]] || return 1
  local remembered=$REPLY
  process_identity "${remembered%% *}" && [[ $REPLY == "$remembered" ]] && REPLY=${remembered%% *}
}

process_gone() {
  local pid
  for pid; do
    if process_identity "$pid"; then return 1; fi
  done
}

process_children() {
  local file children=
  for file in "/proc/$1"/task/*/children; do
    if read_file "$file" 2>/dev/null; then children+=" $REPLY"; fi
  done
  REPLY=$children
}

# process_tree PID: it and its descendants.
process_tree() {
  local index tree=("$1")
  for ((index = 0; index < ${#tree[@]}; index++)); do
    process_children "${tree[index]}"
    # shellcheck disable=SC2206
    tree+=($REPLY)
  done
  REPLY=${tree[*]}
}

# process_leaves PID: the members of its tree that have no children.
process_leaves() {
  local pid leaves=''
  process_tree "$1"
  for pid in $REPLY; do
    process_children "$pid"
    [[ $REPLY == *[0-9]* ]] || leaves+=" $pid"
  done
  REPLY=${leaves# }
}

# process_field PID NAME: a line of its status, such as Seccomp.
process_field() {
  read_file "/proc/$1/status" 2>/dev/null && [[ $REPLY == *$'\n'$2:* ]] || return 1
  REPLY=${REPLY#*$'\n'"$2":?}
  REPLY=${REPLY%%$'\n'*}
}

# processes_named NAME
processes_named() {
  local file name found=
  for file in /proc/[0-9]*/comm; do
    if read -r name 2>/dev/null <"$file" && [[ $name == "$1" ]]; then found+=" ${file//[^0-9]/}"; fi
  done
  REPLY=${found# }
}

# process_stop FILE: ends the remembered process, its descendants, and any that it left behind in its group.
process_stop() {
  read_file "$1" && [[ $REPLY == *" $BOOT_ID" ]] || return 0
  local leader=${REPLY%% *} tree=()
  if process_recall "$1"; then
    process_tree "$leader"
    read -ra tree <<<"$REPLY"
    signal_processes TERM "${tree[@]}"
    wait_until 1 process_gone "${tree[@]}" || signal_processes KILL "${tree[@]}"
  fi
  # While a group has members, the kernel gives its number to no new process.
  process_identity "$leader" || signal_processes KILL "-$leader"
  wait_until 20 process_gone "${tree[@]}" || fail "Process $leader does not end, even when killed." || return
  : >"$1"
}

# A process that has ended by itself in the meantime is no error.
signal_processes() { kill -s "$1" -- "${@:2}" 2>/dev/null || return 0; }

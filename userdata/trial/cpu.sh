# shellcheck shell=bash
# Copies the CPU time of the lab's own processes, and of the CPUs. lib/measure/trial/cpu-time.ts reads it.
# Builtins only, since this runs beside the load.

cpu_print_host() {
  local lines
  echo "at ${EPOCHREALTIME:-$(date +%s.%N)}"
  mapfile -t lines </proc/stat
  printf '%.120s\n' "${lines[@]}"
}

# cpu_print FILE: the host, and the processes that FILE lists as lines of GROUP PID, with their descendants.
# Sets the keys of the caller's `printed` to their ids.
cpu_print() {
  local group pid
  printed=()
  cpu_print_host
  while read -r group pid; do cpu_print_tree "$group" "$pid"; done <"$1"
}

# Any process or thread may end while it is read.
cpu_print_tree() {
  local line task child children=()
  [[ -z ${printed[$2]} ]] && read -r line 2>/dev/null <"/proc/$2/stat" || return 0
  printed[$2]=1
  echo "process $1 $2 ${line##*) }"
  for task in "/proc/$2"/task/*; do
    read -r line 2>/dev/null <"$task/schedstat" || continue
    echo "thread $1 ${task##*/} $line"
    # The list ends without a newline, which `read` reports as a failure.
    read -r -a children 2>/dev/null <"$task/children" || ((${#children[@]})) || continue
    for child in "${children[@]}"; do cpu_print_tree "$1" "$child"; done
  done
}

# cpu_watch FILE WAIT SECONDS: reads those processes after WAIT seconds, and again SECONDS later.
cpu_watch() {
  local printed
  sleep "$2"
  cpu_print "$1" >cpu-before.txt
  sleep "$3"
  cpu_print "$1" >cpu-after.txt
}

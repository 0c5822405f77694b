# shellcheck shell=bash
# Conducts a round in turns: starts every arm's load generators, and lets one arm's run at a time.
# A generator times its own turns (docs/load.md), so nothing here needs to be punctual.
#
# The request has a folder ARM/CLIENT for each generator, and two lists of `ARM LEAD_IN MEASURED`: `warm-up`
# and `turns`. Where the servers share this kernel, ARM/processes lists the arm's. They are then stopped
# outside its turns, so that a server that spins or collects garbage takes nothing from another.
# shellcheck disable=SC2154 # `job` is set by commands/trial.sh.

# By generator, as ARM/CLIENT: its process, its input and its output.
declare -gA GENERATOR_PID GENERATOR_IN GENERATOR_OUT
# By arm: its generators, and its server's processes. An arm that has failed has no generators.
declare -ga GENERATORS_OF SERVER_PIDS_OF

trial_turns() {
  local arm generator generators=("$REQUEST_DIR"/*/*/load.words)
  generators=("${generators[@]#"$REQUEST_DIR"/}")
  generators=("${generators[@]%/*}")
  job_load "$REQUEST_DIR"
  ulimit -n "$(ulimit -Hn)"
  if [[ -n ${job[counters]} ]]; then counters_snapshot '' "${INTERFACES[@]}" >counters-before.txt; fi

  generators_start "${generators[@]}"
  for arm in "${!GENERATORS_OF[@]}"; do arm_hear "$arm" ready /dev/null; done
  arms_note_cpu cpu-before.txt
  turns_take warm-up
  for arm in "${!GENERATORS_OF[@]}"; do arm_read_locality "$arm"; done
  arms_note_cpu cpu-before.txt
  turns_take turns
  arms_note_cpu cpu-after.txt

  for arm in "${!SERVER_PIDS_OF[@]}"; do server_signal CONT "$arm"; done
  for generator in "${generators[@]}"; do echo end >&"${GENERATOR_IN[$generator]}"; done
  for generator in "${generators[@]}"; do generator_finish "$generator"; done
  if [[ -n ${job[counters]} ]]; then counters_snapshot '' "${INTERFACES[@]}" >counters-after.txt; fi
  rm -rf "$REQUEST_DIR"
}

generators_start() {
  local generator folder input output pipes=()
  for generator; do pipes+=("$REQUEST_DIR/$generator"/{in,out}.pipe); done
  mkdir -p "$@"
  mkfifo "${pipes[@]}"
  for generator; do
    folder=$REQUEST_DIR/$generator
    load_tool_run "$folder" load <"$folder/in.pipe" >"$folder/out.pipe" 2>"$generator/load.error" &
    # Its input is opened both ways, so that writing to a generator that has ended does no harm.
    exec {input}<>"$folder/in.pipe" {output}<"$folder/out.pipe"
    GENERATOR_PID[$generator]=$! GENERATOR_IN[$generator]=$input GENERATOR_OUT[$generator]=$output
    GENERATORS_OF[${generator%/*}]+=" $generator"
    echo "${generator#*/} $!" >>"${generator%/*}/processes.txt"
  done
}

generator_finish() {
  local line
  while IFS= read -r -u "${GENERATOR_OUT[$1]}" line; do printf '%s\n' "$line"; done >>"$1/load.out"
  load_tool_wait "${GENERATOR_PID[$1]}" "$1/load.status"
}

# turns_take LIST. If the turns take far longer than planned, it ends when all arms have had equally many.
turns_take() {
  local arm lead_in measured deadline=$((SECONDS + job[patience]))
  while read -r arm lead_in measured; do
    if [[ -z $arm ]]; then
      ((SECONDS <= deadline)) || break
    elif [[ -n ${GENERATORS_OF[arm]} ]]; then
      turn_take "$arm" "turn $lead_in $measured" "$arm/$1.txt"
    fi
  done <"$REQUEST_DIR/$1"
}

# turn_take ARM COMMAND LOG
turn_take() {
  local generator
  server_signal CONT "$1"
  # After a long stop, a server first closes the connections that it takes for idle.
  if [[ -n ${job[wake_seconds]} ]]; then sleep "${job[wake_seconds]}"; fi
  cpu_print_host >>"$3"
  for generator in ${GENERATORS_OF[$1]}; do echo "$2" >&"${GENERATOR_IN[$generator]}"; done
  arm_hear "$1" paused "$3"
  cpu_print_host >>"$3"
  server_signal STOP "$1"
}

# arm_hear ARM WORD LOG: waits for that word from each of its generators. An arm gets no more turns once a
# generator has ended, or has had errors and no answers, since each would last until the timeout.
arm_hear() {
  local generator reply hopeless='^paused 0 .* [1-9][0-9]*$'
  for generator in ${GENERATORS_OF[$1]}; do
    if IFS= read -r -u "${GENERATOR_OUT[$generator]}" reply && [[ $reply == "$2"* ]]; then
      echo "$reply" >>"$3"
      [[ $reply =~ $hopeless ]] || continue
    else
      printf '%s\n' "$reply" >"$generator/load.out"
    fi
    GENERATORS_OF[$1]=
  done
}

# arms_note_cpu FILE: also finds the servers' newest processes, and stops them.
arms_note_cpu() {
  local arm printed
  for arm in "${!GENERATORS_OF[@]}"; do
    cpu_print "$arm/processes.txt" >"$arm/client-$1"
    [[ -e $REQUEST_DIR/$arm/processes ]] || continue
    cpu_print "$REQUEST_DIR/$arm/processes" >"$arm/$1"
    SERVER_PIDS_OF[arm]=${!printed[*]}
    server_signal STOP "$arm"
  done
}

arm_read_locality() {
  local words
  [[ -e $REQUEST_DIR/$1/locality.words ]] || return 0
  words_load "$REQUEST_DIR/$1/locality.words"
  server_signal CONT "$1"
  "${words[@]}" >"$1/locality.json" 2>"$1/locality.error" || rm "$1/locality.json"
  server_signal STOP "$1"
}

# server_signal SIGNAL ARM. A process that has ended is for the trial's checks to notice.
server_signal() {
  # shellcheck disable=SC2086
  [[ -z ${SERVER_PIDS_OF[$2]} ]] || kill -s "$1" ${SERVER_PIDS_OF[$2]} 2>/dev/null || return 0
}

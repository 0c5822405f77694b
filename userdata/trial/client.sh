# shellcheck shell=bash
# A client's side of a round. The server's host orders each slice as `PURPOSE ARM[,ARM…] LEAD_IN_MS MS`, and the
# client answers with what each arm's load tool said. A tool times itself, so nothing here needs to be punctual.
#
# An arm's folder has turns.words for a tool that takes turns (assets/load/turns.h), and stays alive for the round.
# For any other it has LEAD_IN_MS-MS.words, and perhaps LEAD_IN_MS-MS.before.words to run first.
#
# Where arms alternate, slices name slots, which take the `cycle` arms in turn. `open` and `close` surround each.
# shellcheck disable=SC2154 # `job` is set by commands/trial.sh.

# By arm: its generator's process, input and output. One that has failed has no input.
declare -ga GENERATOR_PID GENERATOR_IN GENERATOR_OUT GENERATOR_PIPE

trial_load() {
  local purpose arms lead_in measured arm
  job_load "$REQUEST_DIR"
  ulimit -n "$(ulimit -Hn)"
  snapshot counters-before.txt
  # One after another, in the order given, since the first to connect can be the dearer for life.
  for arm in ${job[arms]}; do arm_start "$arm"; done

  recorder_connect
  counters_sample >recording.txt
  while read -r -t "${job[lifetime]}" -u "$RECORDER" purpose arms lead_in measured; do
    if [[ $purpose == open || $purpose == close ]]; then
      "slot_$purpose" "$arms"
      arms=
    elif [[ $purpose == idle ]]; then
      sleep $((measured / 1000))
      arms=
    fi
    for arm in ${arms//,/ }; do [[ ! -d $arm ]] || slice_begin "$arm"; done
    ANSWER=
    for arm in ${arms//,/ }; do [[ ! -d $arm ]] || slice_await "$arm"; done
    # With no tool left, a slice that is being repeated would come round without end.
    [[ -n $ANSWER || $purpose != warm-up ]] || sleep 0.1
    echo "$ANSWER" >&"$RECORDER"
    { echo "slice $purpose $arms" && counters_sample; } >>recording.txt
  done

  for arm in "${!GENERATOR_OUT[@]}"; do generator_finish "$arm"; done
  snapshot counters-after.txt
  rm -rf "$REQUEST_DIR"
}

snapshot() { [[ -z ${job[counters]} ]] || counters_snapshot '' "${INTERFACES[@]}" >"$1"; }

slot_open() {
  local arm=arm-$(($1 % job[cycle]))
  [[ -d $REQUEST_DIR/$arm ]] || return 0
  ln -s "$arm" "$REQUEST_DIR/$1"
  rm -f "$REQUEST_DIR/$1"/*.pipe
  arm_start "$1"
  snapshot "$1/counters-before.txt"
}

slot_close() {
  [[ -d $1 ]] || return 0
  [[ -z ${GENERATOR_OUT[$1]} ]] || generator_finish "$1"
  snapshot "$1/counters-after.txt"
}

recorder_connect() {
  local deadline=$((SECONDS + job[patience]))
  until { exec {RECORDER}<>"/dev/tcp/${job[address]}/${job[port]}"; } 2>connect.error; do
    ((SECONDS < deadline)) || die "It cannot reach port ${job[port]} of ${job[address]}, from which the server" \
      "coordinates each round. Let the clients reach that port. $(<connect.error)"
    sleep 0.01
  done
  echo "${job[token]} ${job[number]}" >&"$RECORDER"
}

# tool_run ARM NAME: becomes the command in the arm's NAME.words, among the files that it refers to.
tool_run() {
  local words
  words_load "$REQUEST_DIR/$1/$2.words"
  cd "$REQUEST_DIR/$1" || exit
  export TUNELAB_NETWORK_RECORD=$FOUND_DIR/$1/network.txt
  exec timeout --foreground --kill-after 2 "${job[lifetime]}" "${words[@]}"
}

arm_start() {
  local folder=$REQUEST_DIR/$1 input output
  mkdir "$1"
  [[ -e $folder/turns.words ]] || return 0
  mkfifo "$folder"/{in,out}.pipe
  tool_run "$1" turns <"$folder/in.pipe" >"$folder/out.pipe" 2>"$1/load.error" &
  # Its input is opened both ways, so that writing to a generator that has ended does no harm.
  exec {input}<>"$folder/in.pipe" {output}<"$folder/out.pipe"
  GENERATOR_PID[$1]=$! GENERATOR_IN[$1]=$input GENERATOR_OUT[$1]=$output GENERATOR_PIPE[$1]=$input
  generator_hear "$1" ready
}

slice_begin() {
  echo "slice $purpose" >>"$1/network.txt"
  if [[ -z ${GENERATOR_OUT[$1]} ]]; then
    tool_run_once "$1" "$lead_in-$measured" </dev/null &
    GENERATOR_PID[$1]=$!
  elif [[ -n ${GENERATOR_IN[$1]} ]]; then
    case $purpose in
    warm-up) echo "turn ${measured}ms 0" ;;
    cost) echo "check"$'\n'"turn ${measured}ms 0" ;;
    timed) echo "check"$'\n'"turn ${lead_in}ms ${measured}ms" ;;
    # One client is enough to have one request in flight.
    single) echo "single $((job[number] ? 0 : measured))ms" ;;
    esac >&"${GENERATOR_IN[$1]}"
  fi
}

slice_await() {
  if [[ -z ${GENERATOR_OUT[$1]} ]]; then
    wait "${GENERATOR_PID[$1]}"
    ANSWER+="$1 ran $(<"$1/time") $(<"$1/load.status") $(base64 -w0 "$1/load.out"):$(base64 -w0 "$1/load.error");"
  elif [[ -n ${GENERATOR_IN[$1]} ]]; then
    generator_hear "$1" paused
  fi
}

tool_run_once() {
  local status=0 TIMEFORMAT='%3R %3U %3S'
  { time {
    if [[ -e $REQUEST_DIR/$1/$2.before.words ]]; then (tool_run "$1" "$2.before") >"$1/before.out" 2>&1 || status=$?; fi
    (tool_run "$1" "$2") >"$1/load.out" 2>"$1/load.error" || status=$?
  }; } 2>"$1/time"
  echo "$status" >"$1/load.status"
}

# generator_hear ARM WORD. An arm gets no more load once its generator has ended, or has failed in a way that would
# make each slice last until the timeout.
generator_hear() {
  local reply
  if IFS= read -r -u "${GENERATOR_OUT[$1]}" reply && [[ $reply == "$2"* ]]; then
    ANSWER+="$1 $reply;"
    is_hopeless "$reply" || return 0
    echo end >&"${GENERATOR_IN[$1]}"
  else
    printf '%s\n' "$reply" >"$1/load.out"
  fi
  GENERATOR_IN[$1]=
}

# It has had errors, and either no answers or a timed turn that overran by a second.
is_hopeless() {
  local answers elapsed_us errors
  read -r _ answers _ elapsed_us _ _ errors _ <<<"$1"
  ((errors > 0)) && { ((answers == 0)) || { [[ $purpose == timed ]] && ((elapsed_us / 1000 > 2 * lead_in + measured + 1000)); }; }
}

generator_finish() {
  local status=0 input=${GENERATOR_PIPE[$1]} output=${GENERATOR_OUT[$1]}
  [[ -z ${GENERATOR_IN[$1]} ]] || echo end >&"${GENERATOR_IN[$1]}"
  cat <&"$output" >>"$1/load.out"
  exec {input}>&- {output}<&-
  unset 'GENERATOR_OUT[$1]'
  wait "${GENERATOR_PID[$1]}" || status=$?
  echo "$status" >"$1/load.status"
}

# shellcheck shell=bash
# A client's side of a whole trial.
# shellcheck disable=SC2154 # `job` is set by commands/trial.sh.

trial_load() {
  job_load "$REQUEST_DIR"
  ulimit -n "$(ulimit -Hn)"
  counters_snapshot '' "${INTERFACES[@]}" >counters-before.txt
  if [[ -n ${job[start_at]} ]]; then sleep_until "${job[start_at]}"; fi

  date +%s.%N >started.txt
  if [[ -e $REQUEST_DIR/warmup.words ]]; then
    load_tool_start "$REQUEST_DIR" warmup </dev/null >warmup.out 2>warmup.error
    load_tool_wait $! warmup.status
  fi
  sampler_start "${job[lifetime]}" 0 "${job[warmup]}" "${job[seconds]}" :
  load_tool_start "$REQUEST_DIR" load </dev/null >load.out 2>load.error
  local tool=$!
  echo "client $tool" >processes.txt
  cpu_watch processes.txt "${job[warmup]}" "${job[watch_seconds]}" &
  load_tool_wait "$tool" load.status
  wait

  sampler_stop
  counters_snapshot '' "${INTERFACES[@]}" >counters-after.txt
  rm -rf "$REQUEST_DIR"
}

sleep_until() {
  sleep "$(date +%s.%N | awk -v start="$1" '{ printf "%.3f", ($1 < start ? start - $1 : 0) }')"
}

# load_tool_run FOLDER NAME: becomes the command in the folder's NAME.words, among the files that it refers to.
load_tool_run() {
  local words
  words_load "$1/$2.words"
  cd "$1" || exit
  exec timeout --kill-after 2 "${job[lifetime]}" "${words[@]}"
}

load_tool_start() { load_tool_run "$@" & }

# load_tool_wait PID FILE: keeps its exit status in the file.
load_tool_wait() {
  local status=0
  wait "$1" || status=$?
  echo "$status" >"$2"
}

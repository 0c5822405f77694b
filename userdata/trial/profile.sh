# shellcheck shell=bash
# Samples the host's call stacks, for a trial or for `tunelab diagnose`. Leaves perf's text in
# DIR/perf.txt.gz, or the reason that there is none in DIR/notice.txt: a missing profile never costs the
# trial. It needs trial/counters.

# Enough to see a frame of 0.1%. DWARF copies 8 kB of stack a sample and unwinds it slowly.
readonly PROFILE_SAMPLES_FP=20000 PROFILE_SAMPLES_DWARF=8000
# A live server is sampled less often on each CPU, and keeps the maps of names that it wrote itself.
PROFILE_MOST_HERTZ=3989 PROFILE_KEEPS_MAPS=

# A trial sets these: how many servers share the CPUs, and the command that runs py-spy.
PROFILE_CROWD=1 PROFILE_PY_SPY=()
readonly PROFILE_PYTHON_HERTZ=797

# profile_start DIR SECONDS SCOPE SERVER PORT: returns at once. SCOPE is `host`, `server` for its processes
# alone, or a command that prints the processes to sample, one a line.
profile_start() {
  local dir=$1 seconds=$2 scope=$3 server=$4
  mkdir -p "$dir"
  if ! perf version >/dev/null 2>&1; then
    echo "perf is not installed. Install the package perf (Amazon Linux), linux-perf (Debian)" \
      "or linux-tools-$(uname -r) (Ubuntu)." >"$dir/notice.txt"
    return 0
  fi
  counters_processes "$5" >"$dir/processes.txt"
  profile_record "$dir" "$seconds" "$scope" "$server" </dev/null >/dev/null 2>"$dir/perf.log" &
  echo "$!" >"$dir/recorder"
}

# profile_finish DIR: waits for the recording. Call it while the server still runs, since perf reads
# a container's symbols through its live process.
profile_finish() {
  local dir=$1
  if [[ -f $dir/recorder ]]; then
    while profile_is_recording "$dir"; do sleep 0.1; done
    if [[ -f $dir/recorded ]]; then profile_print_stacks "$dir"; else profile_explain_failure "$dir"; fi
  elif [[ ! -f $dir/notice.txt ]]; then
    mkdir -p "$dir"
    echo 'perf was never started, because no load reached the server.' >"$dir/notice.txt"
  fi
  rm -f "$dir"/{recorder,started,recorded,perf.data,perf.data.old,perf.txt}
}

profile_has_started() { [[ -e $1/started || ! -f $1/recorder ]] || ! profile_is_recording "$1"; }

# A finished recorder can linger as a zombie where the namespace's first process reaps nothing.
profile_is_recording() {
  local stat
  [[ ! -f $1/recorded ]] && read -r stat 2>/dev/null <"/proc/$(<"$1/recorder")/stat" && [[ ${stat##*) } != Z* ]]
}

profile_record() {
  local dir=$1 seconds=$2 scope=$3 server=$4 unwinder=fp samples=$PROFILE_SAMPLES_FP target=(--all-cpus) python _
  python=$(profile_first_python "$dir")
  if [[ -n $python && -n ${PROFILE_PY_SPY[0]-} ]]; then
    { wait_until 60 test -e "$dir/started" && profile_spy "$dir" "$seconds" "$python"; } &
  elif [[ $server == nginx* || -n $python ]] || profile_is_built_natively "$dir"; then
    # These have no frame pointers.
    unwinder=dwarf samples=$PROFILE_SAMPLES_DWARF
  fi
  [[ $scope != server ]] || scope=profile_server_pids

  # perf gives up when a listed process ends before it attaches, so list them again.
  for _ in 1 2 3; do
    [[ $scope == host ]] || target=(--pid "$("$scope" "$dir" | paste -sd,)")
    # shellcheck disable=SC2016
    # cpu-clock, because most EC2 sizes have no hardware counters. No build ids: they fill ~/.debug.
    if perf record --event cpu-clock --freq "$(profile_frequency $((samples * PROFILE_CROWD)) "$seconds")" \
      --call-graph "$unwinder" --no-buildid --no-buildid-cache --output "$dir/perf.data" \
      "${target[@]}" -- sh -c ': >"$0" && exec sleep "$1"' "$dir/started" "$(profile_window "$seconds")"; then
      wait
      : >"$dir/recorded"
      return 0
    fi
  done
}

# profile_spy DIR SECONDS PID: it reads the stacks without stopping the server, and then only the GIL shows which
# thread is at work. Its own --duration counts samples, and so outlasts the load on a busy host.
profile_spy() {
  timeout --signal INT --kill-after 20 "$2" "${PROFILE_PY_SPY[@]}" record --pid "$3" --subprocesses --nonblocking --gil \
    --function --full-filenames --rate "$PROFILE_PYTHON_HERTZ" --format speedscope --output "$1/python.json" \
    >"$1/python.log" 2>&1
}

# Most of the load's time, since perf starts late and what follows the load is only the lab tidying up.
profile_window() {
  awk -v seconds="$1" 'BEGIN { print seconds * 0.85 }'
}

# Odd, so that sampling does not fall into step with the kernel's timers.
profile_frequency() {
  local samples=$1 seconds=${2%.*} hertz
  hertz=$((samples / $(nproc) / (seconds > 0 ? seconds : 1)))
  echo $(((hertz > PROFILE_MOST_HERTZ ? PROFILE_MOST_HERTZ : hertz) | 1))
}

profile_server_pids() {
  awk '/^==> / { listed = $2 == "servers"; next } listed && NF { print $1 }' "$1/processes.txt"
}

profile_first_python() {
  local pid
  for pid in $(profile_server_pids "$1"); do
    grep -qsE '/(lib)?python3[.0-9]*(\.so[.0-9]*)?$' "/proc/$pid/maps" || continue
    echo "$pid"
    return 0
  done
}

# Whether a workload's build made the program, and it is not Go's, Node or Java.
profile_is_built_natively() {
  local pid
  for pid in $(profile_server_pids "$1"); do
    [[ $(readlink "/proc/$pid/exe") == /tunelab/* ]] || continue
    grep -qsaE 'Go buildinf:|perf-basic-prof|JLI_Launch' "/proc/$pid/exe" || return 0
  done
  return 1
}

# At a low priority, since a live server is still serving. The lowest would take minutes on a saturated host.
profile_print_stacks() {
  local dir=$1 pid map ours=()
  for pid in $(profile_server_pids "$dir"); do
    # Where a runtime writes the names of the functions that it has compiled.
    map=/proc/$pid/root/tmp/perf-$(awk '$1 == "NSpid:" { print $NF }' "/proc/$pid/status" 2>/dev/null).map || continue
    [[ -e $map && -n $PROFILE_KEEPS_MAPS ]] || ours+=("$map")
    profile_name_java_methods "$pid" >>"$dir/perf.log" 2>&1
  done
  # --force, or perf ignores the names that a server under another user has written.
  if nice -n 10 perf script --force --input "$dir/perf.data" --fields comm,pid,tid,ip,sym,dso --no-inline \
    >"$dir/perf.txt" 2>>"$dir/perf.log"; then
    nice -n 10 gzip -1 -f "$dir/perf.txt"
  else
    profile_explain_failure "$dir"
  fi
  if [[ -n ${ours[0]-} ]]; then rm -f "${ours[@]}" 2>>"$dir/perf.log" || echo 'A map was left.' >>"$dir/perf.log"; fi
}

# jcmd begins with a SIGQUIT, which would end any other program.
is_jvm() { grep -qs '/libjvm\.so' "/proc/$1/maps"; }

profile_name_java_methods() {
  command -v jcmd >/dev/null && is_jvm "$1" || return 0
  timeout 20 jcmd "$1" Compiler.perfmap || echo "jcmd failed for process $1."
}

profile_explain_failure() {
  local dir=$1
  if grep -qiE 'perf_event_paranoid|permission|not permitted' "$dir/perf.log"; then
    echo "perf is not allowed to sample here. Run as root, or allow it with" \
      "\`sysctl kernel.perf_event_paranoid=1\`; a container also needs CAP_PERFMON."
  else
    echo "perf failed: $(grep . "$dir/perf.log" | tail -n 3 | tr '\n' ' ')"
  fi >"$dir/notice.txt"
}

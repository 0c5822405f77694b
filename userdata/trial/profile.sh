# shellcheck shell=bash
# Samples the host's call stacks, for a trial or for `tunelab diagnose`. Leaves perf's text in
# DIR/perf.txt.gz, or the reason that there is none in DIR/notice.txt: a missing profile never costs the
# trial. It needs trial/counters.

# Enough to see a frame of 0.1%. DWARF copies 8 kB of stack a sample and unwinds it slowly.
readonly PROFILE_SAMPLES_FP=20000 PROFILE_SAMPLES_DWARF=4000
# A live server is sampled less often on each CPU, and keeps the maps of names that it wrote itself.
PROFILE_MOST_HERTZ=1997 PROFILE_KEEPS_MAPS=

# profile_start DIR SECONDS SCOPE SERVER PORT: returns at once. SCOPE is `host`, `namespace` for all of this
# pid namespace, or `server` for its processes alone.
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
  rm -f "$dir"/{recorder,recorded,perf.data,perf.data.old,perf.txt}
}

# A finished recorder can linger as a zombie where the namespace's first process reaps nothing.
profile_is_recording() {
  local stat
  [[ ! -f $1/recorded ]] && read -r stat 2>/dev/null <"/proc/$(<"$1/recorder")/stat" && [[ ${stat##*) } != Z* ]]
}

profile_record() {
  local dir=$1 seconds=$2 scope=$3 server=$4 unwinder=fp samples=$PROFILE_SAMPLES_FP target=(--all-cpus) _
  # Distributions build nginx and Python without frame pointers.
  if [[ $server == nginx* ]] || profile_is_python "$dir"; then unwinder=dwarf samples=$PROFILE_SAMPLES_DWARF; fi

  # perf gives up when a listed process ends before it attaches, so list them again.
  for _ in 1 2 3; do
    if [[ $scope == namespace ]]; then target=(--pid "$(profile_lab_pids)"); fi
    if [[ $scope == server ]]; then target=(--pid "$(profile_server_pids "$dir" | paste -sd,)"); fi
    # cpu-clock, because most EC2 sizes have no hardware counters. No build ids: they fill ~/.debug.
    if perf record --event cpu-clock --freq "$(profile_frequency "$samples" "$seconds")" \
      --call-graph "$unwinder" --no-buildid --no-buildid-cache --output "$dir/perf.data" \
      "${target[@]}" -- sleep "$(profile_window "$seconds")"; then
      : >"$dir/recorded"
      return 0
    fi
  done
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

# A namespace lab has a pid namespace of its own, so /proc lists the lab and nothing else. Its clients
# are sampled too: over veth, the sender's CPU does the receiver's network work.
profile_lab_pids() {
  local process stat pids=''
  for process in /proc/[0-9]*; do
    read -r stat 2>/dev/null <"$process/stat" || continue
    [[ ${process#/proc/} == "$BASHPID" || $stat == *'(sleep) '* || ${stat##*) } == Z* ]] && continue
    pids+=,${process#/proc/}
  done
  echo "${pids#,}"
}

profile_server_pids() {
  awk '/^==> / { listed = $2 == "servers"; next } listed && NF { print $1 }' "$1/processes.txt"
}

profile_is_python() {
  local pid
  for pid in $(profile_server_pids "$1"); do
    if grep -qsE '/(lib)?python3[.0-9]*(\.so[.0-9]*)?$' "/proc/$pid/maps"; then return; fi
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

profile_name_java_methods() {
  # jcmd begins with a SIGQUIT, which would end any other program.
  command -v jcmd >/dev/null && grep -qs '/libjvm\.so' "/proc/$1/maps" || return 0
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

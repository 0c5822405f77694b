# shellcheck shell=bash
# The server's side of a trial: `prepare` before the load, and `finish` after it.
# shellcheck disable=SC2154 # `job` is set by commands/trial.sh.

trial_prepare() { for_each_arm arm_prepare; }

trial_finish() {
  for_each_arm arm_finish
  rm -rf "$REQUEST_DIR"
}

# trial_hook ARM NAME WORD…
trial_hook() {
  local request=$REQUEST_DIR/$1
  arm_enter
  "hook_$2" "${@:3}"
}

# for_each_arm FUNCTION: runs it in the arm's folder, with the arm's request and job.
for_each_arm() {
  local request
  for request in "$REQUEST_DIR"/*; do
    arm_enter
    "$1"
  done
  cd "$FOUND_DIR" || exit
}

arm_enter() {
  local folder=$FOUND_DIR/${request##*/}
  [[ -d $folder ]] || mkdir "$folder"
  cd "$folder" || exit
  job_load "$request"
  export TUNELAB_INSTANCE=${job[instance]}
}

# arm_prepare [keep]. A server that fails to start leaves start.error and no processes.txt. The other arms go on.
arm_prepare() {
  server_start_afresh "${1:-restart}" 2>start.error || return 0
  list_processes >processes.txt
  if [[ -e $request/variants.conf ]]; then
    { digest_variants 4 >variants-1.txt && digest_variants 1 >variants-2.txt; } 2>variants.error
  fi
  count_items before
  count_statements before
  read -r REPLY </proc/stat && echo "$REPLY" >stat.txt
  printf '%s\0' env ${TUNELAB_HOST_CONF:+"TUNELAB_HOST_CONF=$TUNELAB_HOST_CONF"} "$TUNELAB_HOST" trial hook "${request##*/}" >hook.words
  [[ -z ${job[brief]} ]] || return 0
  fetch_response before
  counters_snapshot "${job[port]}" "${INTERFACES[@]}" >counters-before.txt
}

# Without a plan, the host is still as the arm's last trial left it.
server_start_afresh() {
  local flags=(--server "${job[server]}" "--$1")
  if [[ -n ${job[profile]} ]]; then flags+=(--profile); fi
  if [[ -e $request/plan ]]; then
    "$TUNELAB_HOST" apply "$request/plan" "${flags[@]}" >status-before.json
  else
    "$TUNELAB_HOST" server restart
  fi
}

list_processes() {
  local pid
  for pid in $("$TUNELAB_HOST" server pids); do echo "server $pid"; done
  [[ -z ${job[has_services]} ]] || "$TUNELAB_HOST" server services | sed 's/^/service:/'
}

# First several at once, and then one by one from any cache that they have filled. A request that fails gets no line,
# and the bodies stay on this host.
digest_variants() (
  cd "$request" || exit
  rm -f answer-*
  timeout "${job[patience]}" curl --disable --silent --show-error --parallel --parallel-immediate --parallel-max "$1" \
    --config variants.conf || echo 'Some variants got no answer.' >&2
  find . -name 'answer-*' -printf '%P\0' | xargs -0 -r sha256sum
)

count_statements() { [[ -z ${job[has_services]} ]] || "$TUNELAB_HOST" server statements >"statements-$1.txt"; }

# Its own commands must not count among the statements.
count_items() { [[ -z ${job[has_services]} || -z ${job[is_long]} ]] || "$TUNELAB_HOST" server items >"items-$1.txt"; }

# Workers that are behind go on after the load has ended.
count_idle_statements() {
  [[ -n ${job[is_long]} ]] && grep -qsiE '\b(UPDATE|DELETE)\b' statements-after.txt || return 0
  sleep 2
  count_statements later
}

arm_finish() {
  [[ -e processes.txt ]] || return 0
  [[ -n ${job[brief]} ]] || check_after_load
  count_statements after
  count_idle_statements
  count_items after
  [[ -z ${job[is_long]} ]] || "$TUNELAB_HOST" server written "$PWD/processes.txt" >written.txt
  [[ -z ${job[is_long]} ]] || count_live_heaps >heaps.txt 2>heaps.error
  if [[ -n ${job[profile]} ]]; then profile_finish profile; fi
  "$TUNELAB_HOST" server log >server.log
  "$TUNELAB_HOST" server stop
}

# A line for each JVM, of which `unknown` becomes a notice. Resident memory hides a leak within a heap that has been touched already.
count_live_heaps() {
  local pid
  for pid in $(arm_pids); do
    is_jvm "$pid" || continue
    timeout 60 jcmd "$pid" GC.class_histogram | awk '$1 == "Total" { print $3; found = 1 } END { exit !found }' ||
      echo unknown
  done
}

check_after_load() {
  counters_snapshot "${job[port]}" "${INTERFACES[@]}" >counters-after.txt
  fetch_response after
  # A setting that no longer reads back is for the trial's checks to name.
  "$TUNELAB_HOST" status >status-after.json 2>status.error || [[ -s status-after.json ]]
}

# fetch_response WHEN: one request, to be judged later. No answer at all is status 000.
fetch_response() {
  curl --disable --silent --show-error --globoff --insecure --noproxy '*' \
    --max-time "${job[patience]}" --max-filesize 16777216 --write-out '%{http_code}' \
    --output "response-$1.body" --config "$request/curl.conf" >"response-$1.status" 2>"response-$1.error" ||
    echo 000 >"response-$1.status"
}

# In the warm-up, where it costs the measurement nothing. The load has had a moment to connect.
hook_observe() {
  sleep 0.1
  counters_snapshot "${job[port]}" "${INTERFACES[@]}" >counters-during.txt
  [[ -z ${job[steer]} ]] || "${job[steer]}" --port "${job[port]}" --locality --json >locality.json || rm locality.json
}

# hook_profile WAIT SECONDS CROWD: returns once perf is sampling.
# shellcheck disable=SC2034 # trial/profile.sh reads what it sets.
hook_profile() {
  local scope=arm_pids words=()
  if whole_host && [[ -z ${job[takes_turns]} ]]; then scope=host; fi
  # On the server's CPU, py-spy would wake only when the scheduler takes that from the server.
  [[ ! -e $request/client-0.words ]] || words_load "$request/client-0.words"
  [[ -z ${job[py_spy]} ]] || PROFILE_PY_SPY=("${words[@]}" "${job[py_spy]}")
  PROFILE_CROWD=$3
  sleep "$1"
  profile_start profile "$2" "$scope" "${job[server]}" "${job[port]}"
  wait_until 60 profile_has_started profile
}

# Its clients too, where they share the kernel: over veth, the sender's CPU does the receiver's network work.
arm_pids() {
  local pid file words stat
  {
    while read -r _ pid; do process_tree "$pid" && echo "${REPLY// /$'\n'}"; done <processes.txt
    for file in "$request"/client-*.words; do
      [[ -e $file ]] || continue
      words_load "$file"
      # shellcheck disable=SC2016
      "${words[@]}" "$BASH" -c 'for each in /proc/[0-9]*; do [[ ! $each/ns/net -ef /proc/$$/ns/net ]] || echo "${each##*/}"; done'
    done
  } | sort -un | while read -r pid; do
    if read -r stat 2>/dev/null <"/proc/$pid/stat" && [[ ${stat##*) } != Z* ]]; then echo "$pid"; fi
  done
}

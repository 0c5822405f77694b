# shellcheck shell=bash
# The server's side of a trial: `prepare` before the load, and `finish` after it.
# shellcheck disable=SC2154 # `job` is set by commands/trial.sh.

# How long a server is watched after its load, to see whether it uses CPU while it waits.
readonly IDLE_SECONDS=0.2

trial_prepare() {
  for_each_arm arm_prepare
  echo "${EPOCHREALTIME:-$(date +%s.%N)}" >ready-at.txt
}

trial_finish() {
  for_each_arm arm_finish
  rm -rf "$REQUEST_DIR"
}

# for_each_arm FUNCTION: runs it in the arm's folder, with the arm's request and job.
for_each_arm() {
  local request folder
  for request in "$REQUEST_DIR"/*; do
    folder=$FOUND_DIR/${request##*/}
    [[ -d $folder ]] || mkdir "$folder"
    cd "$folder" || exit
    job_load "$request"
    export TUNELAB_INSTANCE=${job[instance]}
    "$1"
  done
  cd "$FOUND_DIR" || exit
}

# A server that fails to start leaves start.error and no processes.txt. The other arms go on.
arm_prepare() {
  server_start_afresh 2>start.error || return 0
  list_processes >processes.txt
  [[ -z ${job[brief]} ]] || return 0
  fetch_response before
  counters_snapshot "${job[port]}" "${INTERFACES[@]}" >counters-before.txt
  case ${job[method]} in
  whole)
    # Samples disturb the server's tail latency, so only a trial that is not scored takes many.
    SAMPLE_EVERY=${job[profile]:+0.25} sampler_start "${job[lifetime]}" "${job[connections]}" "${job[warmup]}" "${job[seconds]}" observe_load
    ;;
  remote-turns) note_cpu cpu-before.txt ;;
  esac
}

# Without a plan, the host is still as the arm's last trial left it.
server_start_afresh() {
  local flags=(--server "${job[server]}" --restart)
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

arm_finish() {
  [[ -e processes.txt ]] || return 0
  [[ -n ${job[brief]} ]] || check_after_load
  "$TUNELAB_HOST" server log >server.log
  "$TUNELAB_HOST" server stop
}

check_after_load() {
  case ${job[method]} in
  whole) sampler_stop ;;
  remote-turns)
    note_cpu cpu-after.txt
    sleep "$IDLE_SECONDS"
    note_cpu cpu-idle.txt
    ;;
  esac
  counters_snapshot "${job[port]}" "${INTERFACES[@]}" >counters-after.txt
  if [[ -n ${job[profile]} ]]; then profile_finish profile; fi
  fetch_response after
  # A setting that no longer reads back is for the trial's checks to name.
  "$TUNELAB_HOST" status >status-after.json 2>status.error || [[ -s status-after.json ]]
}

note_cpu() {
  local printed
  cpu_print processes.txt >"$1"
}

# fetch_response WHEN: one request, to be judged later. No answer at all is status 000.
fetch_response() {
  curl --disable --silent --show-error --globoff --insecure --noproxy '*' \
    --max-time "${job[patience]}" --max-filesize 16777216 --write-out '%{http_code}' \
    --output "response-$1.body" --config "$request/curl.conf" >"response-$1.status" 2>"response-$1.error" ||
    echo 000 >"response-$1.status"
}

# Locality is read during the warm-up, where it costs the measurement nothing.
observe_load() {
  cpu_watch processes.txt "${job[warmup]}" "${job[watch_seconds]}" &
  sleep "${job[warmup]}" &
  local warmup=$!
  counters_snapshot "${job[port]}" "${INTERFACES[@]}" >counters-during.txt
  if [[ -n ${job[steer]} ]]; then
    "${job[steer]}" --port "${job[port]}" --locality --json >locality.json || rm locality.json
  fi
  if [[ -n ${job[profile]} ]]; then
    wait "$warmup"
    profile_start profile "${job[seconds]}" "${CONF[scope]}" "${job[server]}" "${job[port]}"
  fi
}

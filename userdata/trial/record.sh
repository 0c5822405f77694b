# shellcheck shell=bash
# Conducts a round's schedule from the server's host. Each line of the schedule is one of:
#
#   slice TEXT             the clients load some arms, as trial/client.sh reads the text
#   hook ARM NAME WORD…    starts that hook of trial/server.sh, beside the next slice
#   await                  waits for the hooks at once
#   repeat TEXT[;TEXT…]    those slices again and again, until `trial more` has given the rest
# shellcheck disable=SC2154 # `job` is set by commands/trial.sh.

trial_record() {
  job_load "$REQUEST_DIR"
  echo "${job[round]}" >round
  mkfifo "$REQUEST_DIR"/{in,out}.pipe
  TUNELAB_TOKEN=${job[token]} TUNELAB_SPARE_CPUS=${job[spare_cpus]} timeout --foreground "${job[lifetime]}" \
    "${job[recorder]}" "${job[port]}" "${job[clients]}" "${job[step_ms]}" recording.txt \
    <"$REQUEST_DIR/in.pipe" >"$REQUEST_DIR/out.pipe" 2>record.error &
  exec {TO_RECORDER}>"$REQUEST_DIR/in.pipe" {FROM_RECORDER}<"$REQUEST_DIR/out.pipe"
  # The recorder says why it ended, and the round's trials are then invalid.
  trap '' PIPE
  { recorder_watch && schedule_follow "$REQUEST_DIR/schedule"; } || echo 'The schedule was cut short.' >>record.error
  exec {TO_RECORDER}>&-
  wait
  rm -rf "$REQUEST_DIR"{,.tar}
}

# trial_peek ROUND: nothing until that round has begun.
trial_peek() { [[ ! -e recording.txt || $(<round) != "$1" ]] || cat recording.txt; }

trial_more() {
  printf '%s\n' "$@" >more.new
  mv more.new more
}

recorder_ask() { echo "$1" 2>/dev/null 1>&"$TO_RECORDER" && read -r -u "$FROM_RECORDER" _; }

recorder_watch() { recorder_ask "watch $REQUEST_DIR/processes"; }

schedule_follow() {
  local order text hooks=()
  while [[ -z $IS_OVER ]] && read -r order text; do
    [[ -z $IS_SKIPPING || $order == switch || $order == pass ]] || continue
    case $order in
    hook) hook_start "$text" && hooks+=($!) ;;
    await) hooks_await ;;
    repeat) slices_repeat "$text" && schedule_follow more ;;
    slice) lifeline_hold "$text" && recorder_ask "slice $text" && hooks_await ;;
    *) split "$text" && "order_$order" "${WORDS[@]}" ;;
    esac || return
  done <"$1"
}

# lifeline_hold SLICE: the time that a slice should take does not count as time out of reach.
lifeline_hold() {
  [[ -e $STATE_DIR/lifeline ]] || return 0
  split "$1"
  printf -v REPLY '%(%s)T' -1
  echo $((REPLY + (WORDS[2] + WORDS[3]) / 1000 + 1)) >"$STATE_DIR/lifeline.held"
}

hook_start() {
  local words
  split "$1"
  words_load "$REQUEST_DIR/${WORDS[0]}/hook.words"
  "${words[@]}" "${WORDS[@]:1}" </dev/null >>hooks.log 2>&1 {TO_RECORDER}>&- &
}

# The time that they take belongs to no slice.
hooks_await() {
  ((${#hooks[@]})) || return 0
  wait "${hooks[@]}" || echo 'A hook failed.' >>hooks.log
  hooks=()
  recorder_watch
}

slices_repeat() {
  local text texts
  IFS=';' read -ra texts <<<"$1"
  until [[ -e more ]]; do
    for text in "${texts[@]}"; do recorder_ask "slice $text" && hooks_await || return; done
  done
}

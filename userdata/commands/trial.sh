# trial prepare|finish|load|turns: one step of a round's trials. A server runs `prepare` before the load and
# `finish` after it; a client runs `load` for a whole trial, or `turns`.
#
# The request is trial/ROLE.request.tar, and what the step found goes into trial/ROLE.tar.gz. Both have a
# numbered folder for each arm. lib/measure/trial writes the one and reads the other.

import lib/interfaces lib/queue-irqs trial/counters trial/cpu

declare -gA job

command_trial() {
  local step=$1
  readonly REQUEST_DIR=$WORK_DIR/trial/$ROLE.request FOUND_DIR=$WORK_DIR/trial/$ROLE
  case $step in
  prepare | finish) import trial/server trial/profile ;;
  load) import trial/client ;;
  turns) import trial/client trial/turns ;;
  *) usage "A trial has no step \"$step\". Use prepare, finish, load or turns." ;;
  esac
  interfaces_load

  if [[ $step != finish ]]; then trial_unpack; fi
  cd "$FOUND_DIR" || die "No trial was prepared in $FOUND_DIR."
  "trial_$step"
  tar --create --gzip --file "$FOUND_DIR.tar.gz" -- *
}

trial_unpack() {
  rm -rf "$REQUEST_DIR" "$FOUND_DIR" "$FOUND_DIR.tar.gz"
  # A request may hold secrets.
  mkdir -m 700 "$REQUEST_DIR" "$FOUND_DIR"
  tar --extract --no-same-owner --file "$REQUEST_DIR.tar" --directory "$REQUEST_DIR"
  : >"$REQUEST_DIR.tar"
}

# job_load FOLDER: fills `job` from the lines of NAME=VALUE in the folder's file `job`.
job_load() {
  local line
  job=()
  while IFS= read -r line; do job[${line%%=*}]=${line#*=}; done <"$1/job"
}

# words_load FILE: fills the caller's `words` with a command, whose words each end in a NUL.
words_load() {
  local word
  words=()
  while IFS= read -r -d '' word; do words+=("$word"); done <"$1"
}

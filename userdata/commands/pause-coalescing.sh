# pause-coalescing lift|restore: takes interrupt moderation away while a round trip is measured.
# `lift` prints lifted, unsupported, or busy during an experiment. The settings come back by themselves
# if `restore` never does.

import lib/interfaces settings/coalescing

PAUSE_SECONDS=120
LIFTED=(adaptive-rx off rx-usecs 0 tx-usecs 0)

command_pause_coalescing() {
  PAUSE_FILE=$STATE_DIR/coalescing-paused
  case $1 in
  lift) pause_lift ;;
  restore) pause_restore ;;
  *) usage 'Usage: tunelab-host pause-coalescing lift|restore' ;;
  esac
}

pause_lift() {
  local index before=()
  if pause_would_disturb; then echo busy && return; fi
  lock_engine
  interfaces_load
  INTERFACE=${INTERFACES[0]}
  for ((index = 0; index < ${#LIFTED[@]}; index += 2)); do
    coalescing_read "${LIFTED[index]}" "$INTERFACE" || { echo unsupported && return; }
    before+=("${LIFTED[index]}" "$REPLY")
  done
  # ethtool before 5.7 fails when there is nothing to change.
  if [[ ${before[*]} != "${LIFTED[*]}" ]]; then
    : >"$PAUSE_FILE"
    # It inherits the engine's lock, so nothing is tuned until it has ended.
    pause_put_back "${before[@]}" </dev/null >"$PAUSE_FILE.errors" 2>&1 &
    capture ethtool -C "$INTERFACE" "${LIFTED[@]}" || { pause_refused && return; }
  fi
  echo lifted
}

pause_refused() {
  rm "$PAUSE_FILE"
  [[ $REASON == *'not supported'* ]] || die "$REASON"
  echo unsupported
}

pause_would_disturb() {
  read_file "$WORK_DIR/experiment.lock" && [[ $REPLY =~ \"expiresAt\":([0-9]+) ]] &&
    ((BASH_REMATCH[1] / 1000 > $(date +%s)))
}

pause_put_back() {
  trap '' HUP
  SECONDS=0
  while [[ -e $PAUSE_FILE ]] && ((SECONDS < PAUSE_SECONDS)); do sleep 0.2; done
  capture ethtool -C "$INTERFACE" "$@" || say "$REASON"
}

pause_restore() {
  [[ -e $PAUSE_FILE ]] || return 0
  rm "$PAUSE_FILE"
  lock_engine
  [[ ! -s $PAUSE_FILE.errors ]] || die "$(<"$PAUSE_FILE.errors")"
}

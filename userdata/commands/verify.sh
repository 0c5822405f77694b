# verify: the host's settings for people, a line each. Exits 1 if one has drifted, and 3 if one awaits a reboot.

import lib/apply

command_verify() {
  local id tweak state found reason states=
  lock_engine
  state_load
  plan_recall
  inspect "$HOST_PLAN"
  while IFS=$FS read -r id tweak _ state _ found reason && [[ -n $id ]]; do
    states+=" $state"
    printf '%-14s  %-20s  %s = %s%s\n' "$state" "$tweak" "${id/:/ }" "${found:-?}" "${reason:+  ($reason)}"
  done <<<"$REPLY"
  ! contains failed "$states" || die "The host differs from the tuning $TUNING. Apply it again, or undo it."
  contains pending-reboot "$states" || return 0
  say 'Some settings take effect at the next reboot.'
  exit 3
}

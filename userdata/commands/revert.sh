# revert [--no-server]: puts back every original. A server that was running restarts untuned, or stops.

import lib/apply

command_revert() {
  [[ $# == 0 || $* == --no-server ]] || usage 'Usage: tunelab-host revert [--no-server]'
  lock_engine
  state_load
  (($# == 0)) || REQUEST['run']=no
  if [[ -e $PLAN_FILE ]]; then
    REQUEST['profile']=off
    apply_plan $'format\t'"$PLAN_FORMAT"$'\ntuning\tstock'
  else
    remove_unfinished_file
    report ''
  fi
  boot_unit_retire
  status_exit
}

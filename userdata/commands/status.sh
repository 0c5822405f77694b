# status: reads every setting of the last plan from the host. Exits 1 if one is not as it should be.

import lib/apply

command_status() {
  lock_engine
  state_load
  plan_recall
  inspect "$HOST_PLAN"
  report "$REPLY"
  status_exit
}

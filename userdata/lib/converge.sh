# Brings the host to a plan in four passes. Each hands the next a table: lines of fields, split by $FS.
#
#   plan      id tweak choice value fallback
#   readings  id tweak choice value verdict found staged target reason
#   results   id tweak choice state wanted found reason
#
# No value is written before its original is on disk, so a run may be killed anywhere.

import lib/setting passes/read passes/save passes/write passes/read-back

MAX_ROUNDS=6

# converge PLAN: answers with the results. One write can change what another setting should be, as a new
# number of queues does, and a refused write takes its tweak back. So the passes repeat until nothing moves.
converge() {
  local readings previous='' round=0
  read_settings "$1"
  readings=$REPLY
  while [[ $readings != "$previous" ]] && ((round++ < MAX_ROUNDS)); do
    save_originals "$readings"
    write_settings "$readings" || break
    previous=$readings
    read_settings "$1"
    readings=$REPLY
  done
  save_outcome "$readings"
  read_back "$readings"
}

# inspect PLAN: answers with the results, and changes nothing.
inspect() {
  read_settings "$1"
  read_back "$REPLY"
}

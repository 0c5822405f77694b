# read PLAN_FILE: prints what the host has for each of the plan's settings, as JSON. It changes nothing.

import lib/plan passes/read

declare -gA ORIGINALS ERRORS

command_read() {
  local id tweak value verdict found target reason fields readings=''
  plan_load "$1"
  while IFS=$FS read -r -u 5 id tweak _ value _ && [[ -n $id ]]; do
    read_setting "$id" target "$value"
    IFS=$FS read -r verdict found _ target reason <<<"$REPLY"
    fields=(tweak "$tweak" key "${id#*:}")
    [[ $verdict == unreadable ]] || fields+=(found "$found")
    if [[ $verdict == un* ]]; then fields+=(reason "$reason"); else fields+=(wanted "$target"); fi
    json_fields "${fields[@]}"
    readings+=",{$REPLY}"
  done 5<<<"$HOST_PLAN"
  echo "[${readings#,}]"
}

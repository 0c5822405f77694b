# The HostStatus of lib/labs/engine/status.ts.

# A tweak takes the weightiest state among its settings.
declare -gA WEIGHTS
WEIGHTS=(['already']=1 ['unsupported']=2 ['changed']=3 ['pending-reboot']=4 ['failed']=5)

# status_print RESULTS SERVER_FAILURE: also sets HOST_STATE, and FAILURES to a line for each thing that is wrong.
status_print() {
  local id tweak choice state wanted found reason tweaks='' names=()
  local -A choices=() states=() reasons=() settings=() changed=() left_out=()
  HOST_STATE=converged FAILURES=$2${2:+${ERRORS[guard]:+$'\n'}}${ERRORS[guard]}
  while IFS=$FS read -r -u 5 id tweak choice state wanted found reason && [[ -n $id ]]; do
    [[ -n ${choices[$tweak]} ]] || names+=("$tweak") choices[$tweak]=$choice states[$tweak]=$state reasons[$tweak]=$reason
    ((${WEIGHTS[$state]} <= ${WEIGHTS[${states[$tweak]}]})) || states[$tweak]=$state reasons[$tweak]=$reason
    case $state in
    failed) FAILURES+="${FAILURES:+$'\n'}$tweak: $reason" ;;
    pending-reboot) HOST_STATE=pending-reboot ;;
    changed) changed[$tweak]+=", ${id#*:}" ;;
    unsupported) left_out[$tweak]=${left_out[$tweak]:-$reason} ;;
    esac
    json_fields kind "${id%%:*}" key "${id#*:}" wanted "$wanted" found "$found" state "$state" ${reason:+reason "$reason"}
    settings[$tweak]+=",{$REPLY}"
  done 5<<<"$1"
  [[ -z $FAILURES ]] || HOST_STATE=failed

  for tweak in "${names[@]}"; do
    reason=${reasons[$tweak]}
    [[ ${states[$tweak]} != changed || -z ${left_out[$tweak]} ]] ||
      reason="In part: it changed ${changed[$tweak]#, }. ${left_out[$tweak]}"
    json_fields name "$tweak" choice "${choices[$tweak]}" state "${states[$tweak]}" ${reason:+reason "$reason"}
    tweaks+=",{$REPLY,\"settings\":[${settings[$tweak]#,}]}"
  done
  status_print_document "${tweaks#,}" "$2"
}

# status_print_document TWEAKS SERVER_FAILURE
status_print_document() {
  local file notices='' server=null
  for file in "$STATE_DIR"/notices/*; do
    [[ $file != *.new ]] && read_file "$file" || continue
    json_string "$REPLY"
    notices+=,$REPLY
  done
  if [[ -n $SERVER ]]; then
    json_string "$SERVER"
    server=$REPLY
  fi
  json_fields tuning "$TUNING" state "$HOST_STATE" bootId "$BOOT_ID" ${FAILURES:+reason "$FAILURES"} ${2:+serverFailure "$2"} \
    ${SERVER_IMAGE_ID:+image "$SERVER_IMAGE_ID"}
  printf '{%s,"server":%s,"tweaks":[%s],"notices":[%s]}\n' "$REPLY" "$server" "$1" "${notices#,}"
}

status_exit() { [[ $HOST_STATE != failed ]] || die "$FAILURES"; }

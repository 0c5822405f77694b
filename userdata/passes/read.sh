# The first pass. Besides the plan's `on` and `off`, a reading's choice may be:
#   linked    a planned setting may change it, so its original is kept, and it is not judged
#   restore   it has an original that the plan has no use for

# read_settings PLAN: answers with the readings.
read_settings() {
  local id tweak choice value fallback reading verdict other readings=''
  local -A first=() supported=() taken=() linked=()
  while IFS=$FS read -r -u 5 id tweak choice value fallback && [[ -n $id ]]; do
    [[ -z ${taken[$id]} ]] || continue
    read_setting "$id" target "$value"
    reading=$REPLY verdict=${REPLY%%"$FS"*}

    # A tweak's first setting is its point. Unless some interface can have that, none of it is applied.
    [[ -n $fallback ]] || first[$tweak]=${first[$tweak]:-${id%@*}}
    if [[ $verdict != un* && ${first[$tweak]:-${id%@*}} == "${id%@*}" ]]; then
      supported[$tweak]=1
    elif [[ $verdict != un* && -z ${supported[$tweak]} ]]; then
      verdict=unsupported reading=unsupported$FS${reading#*"$FS"}
      reading="${reading%"$FS"*}${FS}Left alone, since ${first[$tweak]/:/ } is unsupported."$'\n'
    fi

    [[ $verdict == unsupported ]] || taken[$id]=1
    [[ -z $fallback || $verdict != un* ]] || continue
    readings+=$id$FS$tweak$FS$choice$FS$value$FS$reading
    if [[ $verdict != un* && $verdict != fixed ]] && setting_has linked "$id"; then
      setting_call linked "$id" "$value"
      split "$REPLY"
      for other in "${WORDS[@]}"; do linked[$other]=$tweak; done
    fi
  done 5<<<"$1"

  for id in "${!linked[@]}"; do
    [[ -n ${taken[$id]} ]] || { read_linked "$id" "${linked[$id]}" && readings+=$REPLY; }
  done
  for id in "${!ORIGINALS[@]}"; do
    [[ -n ${taken[$id]}${linked[$id]} ]] || { read_unplanned "$id" && readings+=$REPLY; } || continue
  done
  REPLY=$readings
}

# read_linked ID TWEAK. Once its original is saved, its value is of no interest.
read_linked() {
  kind_load "${1%%:*}"
  if [[ -n ${ORIGINALS[$1]} ]]; then REPLY=held$'\n'; else read_setting "$1" none ''; fi
  REPLY=$1$FS$2${FS}linked$FS${ORIGINALS[$1]}$FS$REPLY
}

# read_unplanned ID: fails if its interface has gone.
read_unplanned() {
  [[ $1 != *@* || -d /sys/class/net/${1##*@} ]] || return
  kind_load "${1%%:*}"
  read_setting "$1" restored "${ORIGINALS[$1]}"
  REPLY=$1$FS${OWNERS[$1]#"$BY_SIDE_EFFECT"}${FS}restore$FS${ORIGINALS[$1]}$FS$REPLY
}

# read_setting ID FUNCTION VALUE: answers with `verdict found staged target reason`. FUNCTION is the kind's,
# and turns VALUE into the target. The verdict is unreadable, unsupported, fixed, settled, staged or differs.
read_setting() {
  local id=$1 value=$3 found staged status=0
  setting_call read "$id" || { row unreadable '' '' "$value" "$REASON" && return; }
  found=$REPLY
  if setting_has staged "$id"; then
    setting_call staged "$id" "$found" || { row unreadable "$found" '' "$value" "$REASON" && return; }
  fi
  staged=$REPLY REPLY=$value
  if setting_has "$2" "$id"; then setting_call "$2" "$id" "$value" "$found" "${ORIGINALS[$id]}" || status=$?; fi

  local target=$REPLY error=${ERRORS["$id=$value"]:-${ERRORS[$id]}}
  if ((status == FIXED)); then
    row fixed "$found" "$staged" "$value" "$REASON"
  elif ((status != 0)); then
    row unsupported "$found" "$staged" "$value" "$REASON"
  elif [[ $2 == target && $error == "$REFUSED "* ]]; then
    row unsupported "$found" "$staged" "$target" "${error#* }"
  elif [[ $found == "$target" && $staged == "$target" ]]; then
    row settled "$found" "$staged" "$target" ''
  elif [[ $staged == "$target" ]]; then
    row staged "$found" "$staged" "$target" "${error#* }"
  else
    row differs "$found" "$staged" "$target" "${error#* }"
  fi
}

# The third pass.

# A new number of queues remakes their interrupts, RPS depends on where those are, NAPI on offloads, and a
# qdisc on its default. Other kinds follow in the plan's order, and Docker's daemon is stopped last.
KIND_ORDER='rss channels ring service irq xps rps offload link memory sysctl'

# write_settings READINGS: fails if there is nothing to write.
write_settings() {
  local id choice value verdict target kind kinds='' released=''
  local -A restores=() side_effects=() planned=() due=()
  while IFS=$FS read -r -u 5 id _ choice value verdict _ _ target _ && [[ -n $id ]]; do
    [[ -n ${ORIGINALS[$id]} && $verdict != un* && $verdict != fixed ]] || continue
    kind=${id%%:*}
    if [[ $choice == on || $choice == off ]]; then
      planned[$kind]+=$id$FS$value$'\n'
    elif [[ ${OWNERS[$id]} == "$BY_SIDE_EFFECT"* ]]; then
      side_effects[$kind]+=$id$FS${ORIGINALS[$id]}$'\n'
    else
      restores[$kind]+=$id$FS${ORIGINALS[$id]}$'\n'
      # Once it is back, only a side effect can change it.
      [[ $choice != linked ]] || OWNERS[$id]=$BY_SIDE_EFFECT${OWNERS[$id]} due[$kind]=1 kinds+=" $kind" released=1
    fi
    if [[ $choice != linked ]] && write_is_due "$id" "$verdict" "$target"; then due[$kind]=1 kinds+=" $kind"; fi
  done 5<<<"$1"

  # A kind starts again from its originals, so that no side effect of an earlier tuning stays.
  for kind in $KIND_ORDER ${kinds// docker/} docker; do
    [[ -n ${due[$kind]} ]] || continue
    write_kind "$kind" restored "${restores[$kind]}${side_effects[$kind]}"
    write_kind "$kind" target "${planned[$kind]}"
    due[$kind]=
  done
  [[ -z $released ]] || table_save OWNERS
  [[ -n $kinds ]]
}

# write_is_due ID VERDICT TARGET
write_is_due() { [[ $2 == differs || ($2 == staged && ${AWAITED[$1]% *} != "$3") ]]; }

# write_kind KIND FUNCTION ROWS: each row is an id and a value. It is read again, since writes affect each other.
write_kind() {
  local id value verdict found target key written=()
  while IFS=$FS read -r -u 5 id value && [[ -n $id ]]; do
    read_setting "$id" "$2" "$value"
    IFS=$FS read -r verdict found _ target _ <<<"$REPLY"
    write_is_due "$id" "$verdict" "$target" || continue
    log "${id/:/ }: \"$found\" to \"$target\""
    key=$id=$value written+=("$id=$value")
    if setting_call write "$id" "$target"; then unset 'ERRORS[$key]'; else write_failed $? "$key"; fi
    if setting_has staged "$id"; then AWAITED[$id]="$target $BOOT_ID"; fi
    CACHE=()
  done 5<<<"$3"

  ((${#written[@]})) && setting_has commit "$1:" || return 0
  setting_call commit "$1:" || write_failed 1 "${written[@]}"
  CACHE=()
}

# write_failed STATUS ID=VALUE…
write_failed() {
  local key
  for key in "${@:2}"; do ERRORS[$key]="$1 $REASON"; done
  log "$REASON"
}

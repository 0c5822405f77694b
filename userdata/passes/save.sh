# The second pass, and what is saved after the last write.

# save_originals READINGS: of every setting that may be written, or changed by another's write.
save_originals() {
  local id tweak choice verdict staged changed=''
  while IFS=$FS read -r -u 5 id tweak choice _ verdict _ staged _ && [[ -n $id ]]; do
    [[ $choice != restore && $verdict != un* && $verdict != fixed && $verdict != held ]] || continue
    [[ $choice != linked ]] || tweak=$BY_SIDE_EFFECT$tweak
    [[ -z ${ORIGINALS[$id]} || ${OWNERS[$id]} != "$tweak" ]] || continue
    ORIGINALS[$id]=${ORIGINALS[$id]:-$staged} OWNERS[$id]=$tweak changed=1
  done 5<<<"$1"
  [[ -z $changed ]] || table_save OWNERS ORIGINALS
}

# save_outcome READINGS: forgets the originals that are back in place.
save_outcome() {
  local id choice value verdict reason count=${#ORIGINALS[@]}
  while IFS=$FS read -r -u 5 id _ choice value verdict _ _ _ reason && [[ -n $id ]]; do
    case $verdict:$choice:${OWNERS[$id]} in
    settled:restore:* | unreadable:restore:"$BY_SIDE_EFFECT"*) unset 'ORIGINALS[$id]' 'AWAITED[$id]' ;;
    settled:*) unset 'AWAITED[$id]' ;;
    # Tells a setting that the host lacks from one that it loses later.
    unreadable:*) [[ -z ${ORIGINALS[$id]} ]] || ERRORS["$id=$value"]="$REFUSED $reason" ;;
    esac
  done 5<<<"$1"
  table_save ERRORS AWAITED
  ((${#ORIGINALS[@]} == count)) || table_save ORIGINALS
}

# The unit that reapplies the tuning at boot, and the count that keeps reboots from looping.

BOOT_UNIT=/etc/systemd/system/tunelab-boot.service
MAX_REBOOTS=3

boot_unit_install() {
  whole_host || return 0
  local unit
  [[ -d /run/systemd/system ]] || fail 'The host does not run systemd, which keeps a tuning across boots.' || return
  read_file "$USERDATA/tunelab-boot.service"
  unit=${REPLY//@ENGINE@/$TUNELAB_HOST}
  unit=${unit//@CONF@/$HOST_CONF}
  if read_file "$BOOT_UNIT" && [[ $REPLY == "$unit" && -L ${BOOT_UNIT%/*}/multi-user.target.wants/${BOOT_UNIT##*/} ]]; then
    return
  fi
  save_file "$BOOT_UNIT" "$unit" && capture systemctl enable "${BOOT_UNIT##*/}"
}

boot_unit_remove() {
  whole_host && [[ -e $BOOT_UNIT ]] || return 0
  capture systemctl disable "${BOOT_UNIT##*/}" && rm "$BOOT_UNIT"
}

reboots_reset() { [[ ! -s $STATE_DIR/reboots ]] || : >"$STATE_DIR/reboots"; }

# Counts boots, not requests: asking twice before the host goes down is one reboot.
reboots_count() {
  local boots=()
  [[ ! -e $STATE_DIR/reboots ]] || mapfile -t boots <"$STATE_DIR/reboots"
  if contains "$BOOT_ID" "${boots[@]}"; then return; fi
  ((${#boots[@]} < MAX_REBOOTS)) ||
    fail "The host has rebooted $MAX_REBOOTS times without reaching its tuning. See \`tunelab status\`, or apply another." ||
    return
  echo "$BOOT_ID" >>"$STATE_DIR/reboots" && sync
}

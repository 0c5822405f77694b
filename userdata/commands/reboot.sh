# reboot: returns, and the host goes down a moment later.

import lib/boot

# Long enough for the answer to reach whoever asked.
REBOOT_DELAY_SECONDS=3

command_reboot() {
  whole_host || die 'A namespace cannot reboot. Use --lab vm or --lab aws.'
  lock_engine
  boot_unit_install && reboots_count || die "$REASON"
  log rebooting
  capture systemd-run --on-active="$REBOOT_DELAY_SECONDS" --timer-property=AccuracySec=100ms \
    "$(command -v systemctl)" reboot || die "$REASON"
}

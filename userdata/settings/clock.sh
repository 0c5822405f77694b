# The kernel's clock `source`.

CLOCK_FOLDER=/sys/devices/system/clocksource/clocksource0

clock_read() {
  needs_host 'The clock belongs to' || return
  read_file "$CLOCK_FOLDER/current_clocksource" || fail 'This kernel shows no clock source.'
}

clock_target() {
  read_file "$CLOCK_FOLDER/available_clocksource"
  contains "$3" "$REPLY" || fail "The kernel does not offer $3 as a clock here, only: ${REPLY% }." || return
  REPLY=$3
}

clock_write() { write_kernel_file "$CLOCK_FOLDER/current_clocksource" "$3"; }

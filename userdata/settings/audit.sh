# `syscalls`: on, or off by the rule that exempts new tasks. `enabled`: the kernel's flag, 0 or 1.

audit_read() {
  needs_host 'Auditing belongs to' && needs_program auditctl && cached auditctl -s || return
  [[ $REPLY =~ enabled[\ =]([012]) ]] || fail "auditctl shows no state: $REPLY" || return
  REPLY=${BASH_REMATCH[1]}
  [[ $REPLY != 2 ]] || fail 'The audit rules are locked until the next boot (auditctl -e 2).' || return
  [[ $1 == syscalls ]] || return 0
  cached auditctl -l || return
  if [[ $'\n'$REPLY$'\n' == *$'\n-a never,task\n'* ]]; then REPLY=off; else REPLY=on; fi
}

audit_write() {
  case $1:$3 in
  # The first rule that matches a task decides.
  syscalls:off) capture auditctl -A never,task ;;
  syscalls:on) capture auditctl -d never,task ;;
  *) capture auditctl -e "$3" ;;
  esac
}

# systemd units: running or stopped. Nothing is disabled, since the boot unit stops them again.
# A `*` in a name stands for each interface.

# The ways into a host, and its cost guard.
PROTECTED_UNITS='^(ssh|sshd|amazon-ssm-agent|snap\.amazon-ssm-agent|systemd-networkd|tunelab)([.@-]|$)'

service_ids() { if [[ $1 == *'*'* ]]; then on_each_interface "service:$1"; else REPLY=service:$1; fi; }

service_check() { [[ $3 != stopped || ! $1 =~ $PROTECTED_UNITS ]] || fail "Without $1 the host would be out of reach."; }

service_read() {
  needs_host 'Services belong to' && cached systemctl show --property=LoadState,ActiveState "${1/\*/$2}" || return
  case $REPLY in
  *ActiveState=activ* | *ActiveState=reloading*) REPLY=running ;;
  *LoadState=loaded*) REPLY=stopped ;;
  *) REPLY=absent ;;
  esac
}

service_target() {
  cpus_load
  REPLY=$3
  if [[ $4 == absent ]]; then
    fixed_because "The host has no ${1/\*/$2}."
  elif [[ $1 == irqbalance && ${#CPUS[@]} == 1 ]]; then
    fixed_because 'irqbalance does not run on one CPU.'
  fi
}

service_write() {
  local unit=${1/\*/$2}
  if [[ $3 == running ]]; then
    # Forgets earlier starts, which systemd limits. It fails for a unit that has none to forget.
    capture systemctl reset-failed "$unit"
    capture systemctl start "$unit"
  else
    capture systemctl stop "$unit"
  fi
}

# Words of the kernel's command line: present or absent. Of several with one name, only the last is present.

import lib/os

X86_ARGUMENTS='nospectre_v1 pti=off mds=off tsx_async_abort=off'
BOOT_EDITS=()

kernel_argument_read() {
  needs_host 'Kernel arguments belong to' || return
  read_file /proc/cmdline
  argument_state "$1" "$REPLY"
}

kernel_argument_staged() {
  os_load
  [[ -n $OS_FAMILY ]] || fail "Boot entries can be edited on Amazon Linux, Debian and Ubuntu, not $OS_NAME." || return
  os_boot_line || return
  argument_state "$1" "$REPLY"
  local state=$REPLY
  if [[ -n ${ORIGINALS["kernel-argument:$1"]} ]] && os_boot_unfinished "$1" "$state"; then state=half-written; fi
  REPLY=$state
}

kernel_argument_target() {
  local word=$1 value=$3 original=$5
  if contains "$word" "$X86_ARGUMENTS" && cached uname -m && [[ $REPLY != x86_64 ]]; then
    fail "$word means nothing to an $REPLY kernel."
  elif [[ $word == ena.* && ! -d /sys/module/ena ]]; then
    fail 'The host has no ENA NIC. Use --lab aws.'
  elif [[ $word:$value == selinux=0:present && -z $original ]] && ! read_file /sys/fs/selinux/enforce; then
    fixed_because 'SELinux is not enabled here.'
  elif [[ $word:$value == selinux=0:present ]] && read_file /sys/fs/selinux/enforce && [[ $REPLY == 1 ]]; then
    fail 'SELinux is enforcing. Files made while it is off have no labels, which could lock you out after a revert.'
  elif [[ $word:$value == selinux=0:present ]] && kernel_built_without SECURITY_SELINUX_BOOTPARAM; then
    fail 'This kernel ignores selinux=0: it was built without CONFIG_SECURITY_SELINUX_BOOTPARAM.'
  else
    os_boot_can_edit "$word" && REPLY=$value
  fi
}

kernel_built_without() {
  read_file /proc/sys/kernel/osrelease && grep -qsx "# CONFIG_$1 is not set" "/boot/config-$REPLY"
}

# An argument takes the place of any other of its name.
kernel_argument_linked() {
  local id ids=''
  if [[ $3 == present ]] && os_boot_line; then
    arguments_named "$1" "$REPLY"
    [[ -z $REPLY ]] || ids=kernel-argument:${REPLY##* }
    for id in "${!ORIGINALS[@]}"; do
      [[ ${id%%=*} != "kernel-argument:${1%%=*}" ]] || ids+=" $id"
    done
  fi
  REPLY=$ids
}

kernel_argument_write() { if [[ $3 == present ]]; then BOOT_EDITS+=("+$1"); else BOOT_EDITS+=("-$1"); fi; }

kernel_argument_commit() {
  set -- "${BOOT_EDITS[@]}"
  BOOT_EDITS=()
  os_boot_edit "$@"
}

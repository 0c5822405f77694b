# A setting's id is KIND:KEY, or KIND:KEY@INTERFACE. A kind is a file settings/KIND.sh, for which a namespace
# may have a stand-in in settings/namespace/. Its functions answer in REPLY and fail with a REASON:
#   KIND_read KEY INTERFACE                the value now; failing means that the host has no such setting
#   KIND_write KEY INTERFACE VALUE         returns $REFUSED if the host cannot do it
# and, where needed:
#   KIND_ids KEY                           the settings that a plan's key stands for; default: KIND:KEY
#   KIND_target KEY INTERFACE VALUE FOUND ORIGINAL
#                                          what a plan's word, such as per-queue, means on this host
#   KIND_restored KEY INTERFACE ORIGINAL FOUND
#                                          what the original means now, if not itself
#   KIND_linked KEY INTERFACE VALUE        the ids of other settings that a write may change
#   KIND_staged KEY INTERFACE FOUND        the value that the next boot will have
#   KIND_check KEY INTERFACE VALUE         failing refuses the whole plan before anything is changed
#   KIND_commit                            finishes the kind's writes, where they are cheaper together

import lib/cpus lib/interfaces

FS=$'\x1f'
FIXED=4

kind_load() {
  if ! whole_host && [[ -f $USERDATA/settings/namespace/$1.sh ]]; then
    import "settings/namespace/$1"
  else
    import "settings/$1"
  fi
}

# setting_has FUNCTION ID
setting_has() {
  local kind=${2%%:*}
  declare -F "${kind//-/_}_$1" >/dev/null
}

# setting_call FUNCTION ID ARGUMENTS…
setting_call() {
  local kind=${2%%:*} key=${2#*:} interface=
  [[ $key != *@* ]] || interface=${key##*@}
  "${kind//-/_}_$1" "${key%@*}" "$interface" "${@:3}"
}

# on_each_interface KIND:KEY, for KIND_ids
on_each_interface() {
  interfaces_load
  REPLY=${INTERFACES[*]/#/$1@}
}

# For KIND_target: on this host the setting is as it is, whatever is asked, and no cost is left to remove.
fixed_because() {
  REASON=$1
  return "$FIXED"
}

# row FIELD…: a line of a table.
row() {
  printf -v REPLY "$FS%s" "$@"
  REPLY=${REPLY//$'\n'/ }
  REPLY=${REPLY:1}$'\n'
}

# shellcheck shell=bash
# Read by every bash on a fake host. The fakes keep their state in /run/fake, which a boot empties.

# called WORDS…: records the call, and plays a fault that the test has set for it.
called() {
  local pattern status message
  echo "${0##*/} $*" >>/var/fake/calls
  while IFS=$'\t' read -r pattern status message; do
    [[ "${0##*/} $*" == *"$pattern"* ]] || continue
    [[ $status != kill ]] || builtin kill -KILL -1
    echo "$message" >&2
    exit "$status"
  done </var/fake/faults
}

# Takes the place of the built-in: the processes of a fake host are folders, and only dhclient is there.
kill() {
  local pid
  echo "kill $*" >>/var/fake/calls
  for pid in "${@:4}"; do rm -r "/proc/${pid:?}"; done
  sed -i '/ 0003 /d' /proc/net/packet
}

sync() { :; }

# shellcheck source=/dev/null
source "${BASH_SOURCE[0]%/*}/../kill-engine.sh"

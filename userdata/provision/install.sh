#!/bin/bash
# Installs or updates what must work without a bundle: the cost guard and tunelab-provision.
set -euo pipefail
root=${TUNELAB_ROOT:-}
cd "${BASH_SOURCE[0]%/*}/.."
changed=

# place MODE FILE PATH. By a rename, since the old file may be running.
place() {
  if cmp -s "$2" "$root$3"; then return; fi
  install -D -m "$1" "$2" "$root$3.new"
  sync
  mv "$root$3.new" "$root$3"
  changed=yes
}

place 644 provision/source.sh /usr/local/lib/tunelab/source.sh
place 755 guard/guard.sh /usr/local/sbin/tunelab-guard
for unit in {guard,provision}/*.service guard/*.timer; do
  place 644 "$unit" "/etc/systemd/system/${unit##*/}"
done
# Last, since a deploy takes this file to mean that the rest is there.
place 755 provision/bootstrap.sh /usr/local/sbin/tunelab-provision

if [[ $changed ]]; then
  systemctl enable tunelab-guard.timer tunelab-provision.service tunelab-quiet-timers.service
  sync
  # A running host that has just gained this unit may not boot again for long.
  systemctl start --no-block tunelab-quiet-timers.service
fi

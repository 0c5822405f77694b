#!/bin/bash
# Usage: converge.sh FOLDER ROLE. What tunelab-provision hands over to, once it has the bundle: the
# name and the arguments are fixed, since the caller may be of an earlier release.
set -euo pipefail
root=${TUNELAB_ROOT:-}
export TUNELAB_HOST_CONF=$root/etc/tunelab/host.conf

"${BASH_SOURCE[0]%/*}/install.sh"

# Enough for the engine to start; the `provision` command completes it.
if [[ ! -s $TUNELAB_HOST_CONF ]]; then
  printf '%s\n' "role=$2" scope=host "state_dir=$root/var/lib/tunelab" >"$TUNELAB_HOST_CONF"
fi
ln -sfn "$root/opt/tunelab/current/userdata/bin/tunelab-host" "$root/usr/local/sbin/tunelab-host"
exec "$root/usr/local/sbin/tunelab-host" provision "$1"

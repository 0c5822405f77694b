#!/usr/bin/env bash
# hold.sh FOLDER
# The first process of the local lab's pid namespace. It waits for its input to close. When it ends,
# however it ends, the kernel removes every process, mount and link of the lab.
set -euo pipefail

if (($$ != 1)); then
  echo "hold.sh mounts over /proc/sys, so it runs only in namespaces of its own." >&2
  exit 1
fi

# Only the network's sysctls belong to a namespace. The rest are the machine's, so none can be written.
mount --bind /proc/sys /proc/sys
mount --bind /proc/sys/net /proc/sys/net
mount -o remount,bind,ro /proc/sys
mount -t tmpfs -o mode=0755 tunelab "$1"

echo ready
while read -r _; do :; done

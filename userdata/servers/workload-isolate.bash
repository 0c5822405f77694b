#!/bin/bash
# workload-isolate.bash SCRATCH COMMAND…, under `unshare --mount`: runs the command so that what it writes
# in the current folder goes to SCRATCH. The folder keeps its path, which a Python venv depends on.
set -e

folder=$PWD
mkdir -p "$1"/{upper,work}
cd "$1"
# Relative names, since the options cannot hold a comma or a colon.
ln -s "$folder" lower
layers=lowerdir=lower,upperdir=upper,workdir=work
# userxattr is for a user namespace, and came with Linux 5.11. Some file systems take no overlay at all.
if ! mount -t overlay -o "$layers,userxattr" overlay "$folder" 2>/dev/null &&
  ! mount -t overlay -o "$layers" overlay "$folder" 2>/dev/null; then
  cp -a --reflink=auto "$folder" copy
  mount --bind copy "$folder"
fi
cd "$folder"
exec "${@:2}"

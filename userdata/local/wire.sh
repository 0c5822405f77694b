#!/usr/bin/env bash
# wire.sh FOLDER QUEUES SERVER_ADDRESS...
# Inside the local lab, makes a server's network namespace, and a link to a client's for each address.
set -euo pipefail

folder=$1 queues=$2
shift 2

# make_network NAME: a network namespace with a /sys of its own, held by the process in NAME.pid.
make_network() {
  local pid
  read -r pid < <(exec unshare --net --mount bash -ec '
    mount -t sysfs sysfs /sys
    ip link set lo up
    echo $$
    exec sleep infinity >/dev/null 2>&1')
  echo "$pid" >"$folder/$1.pid"
  ln -s "/proc/$pid/ns/net" "$folder/$1.net"
}

inside() {
  nsenter --net="$folder/$1.net" "${@:2}"
}

# make_link NUMBER SERVER_ADDRESS
make_link() {
  local client=link$1 device=lab$1 shape=(numtxqueues "$queues" numrxqueues "$queues")
  make_network "$client"
  inside server ip link add "$device" "${shape[@]}" type veth \
    peer name lab0 "${shape[@]}" netns "$(<"$folder/$client.pid")"
  inside server ip -batch - <<<"address add $2/24 dev $device"$'\n'"link set $device up"
  inside "$client" ip -batch - <<<"address add ${2%.1}.2/24 dev lab0"$'\n'"link set lab0 up"
  # veth skips GRO for a peer that offloads segmentation.
  inside "$client" ethtool -K lab0 tso off >/dev/null
}

mkdir -p "$folder"
make_network server
link=0
for address; do
  make_link $((link++)) "$address"
done

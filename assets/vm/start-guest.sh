#!/bin/bash
# Usage: start-guest.sh QEMU_COMMAND..., in the guest's folder and network namespace.
# Plays the cloud around the guest: its link, DHCP and the web server that stands for the bucket.
# It then becomes QEMU, and the two servers end when that does.
set -euo pipefail
: "${TAP:?}" "${MACHINE_ADDRESS:?}" "${SOURCE_PORT:?}"

# A namespace that outlives its guests still has the last one's link.
if ip link show "$TAP" &>/dev/null; then ip link delete "$TAP"; fi
ip link set lo up
features=(vnet_hdr)
[[ ${ONE_QUEUE:-} ]] || features+=(multi_queue)
ip tuntap add "$TAP" mode tap "${features[@]}"
ip address add "$MACHINE_ADDRESS/24" dev "$TAP"
ip link set "$TAP" up

# So that /sys/class/net shows this namespace's interfaces to the client host.
# It can write that namespace's sysctls, and none of the machine's.
if [[ ${OWN_NETWORK:-} ]]; then
  mount -t sysfs sysfs /sys
  mount --bind /proc/sys /proc/sys
  mount --bind /proc/sys/net /proc/sys/net
  mount -o remount,bind,ro /proc/sys
fi

# Through slirp4netns, which the launcher attaches. Link-local addresses stay out of reach:
# on a cloud machine, one of them hands out its credentials.
if [[ ${ONLINE:-} ]]; then
  echo 1 >/proc/sys/net/ipv4/ip_forward
  nft -f - <<END
table ip guest {
  chain forward { type filter hook forward priority 0; ip daddr 169.254.0.0/16 drop; }
  chain postrouting { type nat hook postrouting priority 100; oifname "uplink" masquerade; }
}
END
fi

: >udhcpd.leases
setpriv --pdeathsig KILL busybox udhcpd -f udhcpd.conf &
setpriv --pdeathsig KILL busybox httpd -f -p "$MACHINE_ADDRESS:$SOURCE_PORT" -h source &
exec "$@"

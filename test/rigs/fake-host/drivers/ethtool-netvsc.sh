#!/bin/bash
# Azure: the default route's eth0 is synthetic and has no coalescing; the VF beneath it, which carries the packets, has.
[[ $2 == eth0 && $1 == -[cC] ]] || exec ethtool-ena "$@"
echo 'netlink error: Operation not supported' >&2
exit 1

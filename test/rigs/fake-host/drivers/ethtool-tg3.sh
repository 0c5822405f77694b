#!/bin/bash
# A NIC with no combined channels that starts with 4 receive queues and 1 transmit queue.
s=/run/fake/$2
rx=$(cat "$s/rx" 2>/dev/null || echo 4)
tx=$(cat "$s/tx" 2>/dev/null || echo 1)
case $1 in
-l) printf 'Channel parameters for %s:\nPre-set maximums:\nRX:\t\t4\nTX:\t\t4\nOther:\t\tn/a\nCombined:\tn/a\nCurrent hardware settings:\nRX:\t\t%s\nTX:\t\t%s\nOther:\t\tn/a\nCombined:\tn/a\n' "$2" "$rx" "$tx" ;;
-L)
  called "$@"
  shift 2
  while (($#)); do
    echo "$2" >"$s/$1"
    shift 2
  done
  ;;
*) exec ethtool-ena "$@" ;;
esac

#!/bin/bash
# ixgbe or ixgbevf with shared TxRx vectors: no adaptive flag, rx-usecs 1 means dynamic, tx-usecs reads 0 and cannot be set.
s=/run/fake/$2
rx=$(cat "$s/itr" 2>/dev/null || echo 1)
case $1 in
-c) printf 'Coalesce parameters for %s:\nAdaptive RX: n/a  TX: n/a\nstats-block-usecs:\tn/a\n\nrx-usecs:\t%s\nrx-frames:\tn/a\n\ntx-usecs:\t0\ntx-frames:\tn/a\n\nCQE mode RX: n/a  TX: n/a\n' "$2" "$rx" ;;
-C)
  called "$@"
  shift 2
  while (($#)); do
    case $1:$2 in
    adaptive-*)
      echo 'netlink error: cannot modify an unsupported parameter (offset 36)' >&2
      echo 'netlink error: Invalid argument' >&2
      exit 1
      ;;
    tx-usecs:0) ;;
    tx-usecs:*)
      echo 'netlink error: Invalid argument' >&2
      exit 1
      ;;
    rx-usecs:*) rx=$2 ;;
    esac
    shift 2
  done
  echo "$rx" >"$s/itr"
  ;;
*) exec ethtool-ena "$@" ;;
esac

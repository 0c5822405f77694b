# shellcheck shell=bash
# What the server is connected to, and who waits for whom. lib/measure/diagnosis/surroundings.ts reads it.

# Beyond this many, listing the sockets would itself burden the host.
readonly MOST_SOCKETS=20000

surroundings_are_listable() {
  local file protocol in_use sockets=0
  for file in "/proc/$COUNTERS_PID"/net/sockstat*; do
    while read -r protocol _ in_use _; do
      if [[ $protocol == TCP* ]]; then sockets=$((sockets + in_use)); fi
    done <"$file"
  done
  ((sockets <= MOST_SOCKETS))
}

# surroundings_snapshot PORT: the sockets with their holders, then every process of the host.
surroundings_snapshot() {
  local sockets port pid pids unix
  if [[ -n $COUNTERS_LISTENERS ]] && surroundings_are_listable; then
    # Each run of ss reads every open file of the host, so the two kinds are listed at once.
    counters_command unix ss -xp state established >"$WATCH_FOLDER/unix" &
    unix=$!
    sockets=$(counters_in_network ss -tnp state established state listening "sport != :$1" 2>&1) || sockets='failed: ss'
    counters_heading sockets
    echo "$sockets"
    # A database in another container holds the far ends in a namespace of its own.
    pids=${COUNTERS_LISTENERS//$'\n'/|}
    for port in $(surroundings_backend_ports "$pids" <<<"$sockets"); do
      for pid in $(watch_namespaces "$port"); do
        [[ /proc/$pid/net/dev -ef /proc/$COUNTERS_PID/net/dev ]] ||
          nsenter --target "$pid" --net ss -tnp state established state listening "sport = :$port" 2>&1 || echo 'failed: ss'
      done
    done
    wait "$unix" && cat "$WATCH_FOLDER/unix"
  fi
  counters_heading stats
  grep -sh '' /proc/[0-9]*/stat || (($? == 2))
  counters_heading schedstats
  grep -sH '' /proc/[0-9]*/schedstat /dev/null || (($? <= 2))
}

# surroundings_backend_ports PIDS: the eight ports to which those processes have the most connections.
surroundings_backend_ports() {
  awk -v holder="pid=($1)," '$1 == "ESTAB" && $0 ~ holder { sub(/.*:/, "", $5); print $5 }' |
    sort | uniq -c | sort -rn | awk 'NR <= 8 { print $2 }'
}

# One line for each TCP connection, with the times and counts that show which end spoke last.
surroundings_connections() {
  counters_clock
  counters_in_network ss -tni state established 2>/dev/null | awk '
    /^[0-9]/ { connection = $3 " " $4 " unread:" $1; next }
    connection {
      for (i = 1; i <= NF; i++) if ($i ~ /^(last(snd|rcv|ack)|unacked|(data_)?segs_(in|out)):/) connection = connection " " $i
      print connection
      connection = ""
    }' || echo 'failed: ss'
}

# The TCP `port` whose connections conntrack leaves alone, or none. The rules have an nftables table of their own.

NOTRACK_TABLE='table inet tunelab-notrack'

notrack_read() {
  local pattern="$NOTRACK_TABLE [^}]*dport ([0-9]+)"
  needs_program nft && cached nft -nn list ruleset || return
  if [[ $REPLY =~ $pattern ]]; then REPLY=${BASH_REMATCH[1]}; else REPLY=none; fi
}

# A firewall that lets replies out by their connection's state would drop them.
notrack_target() {
  local closed=$'hook output[^\n]*policy drop'
  cached nft -nn list ruleset && [[ ! $REPLY =~ $closed ]] ||
    fail "The host's firewall drops outgoing packets by default, and may not pass untracked ones." || return
  REPLY=$3
}

# One transaction, in which declaring the table first lets it be deleted whether or not it was there.
notrack_write() {
  local rules="$NOTRACK_TABLE; delete $NOTRACK_TABLE"
  [[ $3 == none ]] || rules+="; $NOTRACK_TABLE {
    chain incoming { type filter hook prerouting priority -300; tcp dport $3 notrack; }
    chain outgoing { type filter hook output priority -300; tcp sport $3 notrack; }
  }"
  capture nft "$rules" || refused_if_unsupported
}

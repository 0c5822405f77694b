# In a namespace, a table of the same shape stands for Docker's `nat`.

import lib/firewall

netfilter_read() {
  needs_program nft && cached nft list ruleset || return
  if [[ $REPLY == *'table ip tunelab '* ]]; then REPLY=present; else REPLY=absent; fi
}

# An nft that cannot list the rules cannot remove any either.
netfilter_check() { [[ $3 == present ]] || ! netfilter_read || needs_no_own_rules nft_own_rule; }

netfilter_write() {
  if [[ $3 == present ]]; then
    capture nft -f "$USERDATA/settings/namespace/netfilter.nft" || refused_if_unsupported
  else
    capture nft delete table ip tunelab
  fi
}

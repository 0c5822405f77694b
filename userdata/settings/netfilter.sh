# Docker's `nat`: present or absent. Emptied tables keep their hooks, so only a boot without them ends the cost.

import lib/docker-daemon lib/firewall

NO_NAT_OPTIONS='"iptables": false, "ip6tables": false, "ip-masq": false, "ip-forward": false, "bridge": "none"'
# Not nf_conntrack: dockerd loads that whatever its options, and it hooks nothing until a rule needs it.
HOOK_MODULES='iptable_filter iptable_nat nft_chain_nat nft_compat br_netfilter'

# Asking iptables would load the modules.
netfilter_read() {
  local module found=absent
  for module in $HOOK_MODULES; do
    if module_loaded "$module"; then found=present; fi
  done
  REPLY=$found
}

netfilter_staged() {
  if ! has dockerd; then
    REPLY=$3
  elif read_file "$DAEMON_JSON" && [[ $REPLY =~ \"iptables\"[[:space:]]*:[[:space:]]*false ]]; then
    REPLY=absent
  else
    REPLY=present
  fi
}

netfilter_check() { [[ $3 == present ]] || needs_no_own_rules firewall_own_rule; }

netfilter_target() {
  local value=$3 found=$4
  netfilter_staged nat '' "$found"
  if ! has dockerd; then
    [[ $found == absent ]] || fail 'Something other than Docker has loaded netfilter, and is left alone.' || return
    fixed_because 'The host has no Docker, and so no NAT rules.'
  elif [[ $found$REPLY == absentabsent ]] && ! daemon_has_options "$NO_NAT_OPTIONS"; then
    fixed_because "The host's own $DAEMON_JSON turns iptables off."
  else
    REPLY=$value
  fi
}

netfilter_write() {
  if [[ $3 == absent ]]; then
    daemon_add_options "$NO_NAT_OPTIONS"
  else
    daemon_remove_options "$NO_NAT_OPTIONS" && netfilter_read || return
    # With a container to restore, the daemon would leave its network as it is.
    [[ $REPLY == present ]] || { container_remove && docker_service restart; }
  fi
}

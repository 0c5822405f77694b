# Tells a host's own firewall rules from Docker's, without loading a module that is not there yet.

DOCKERS_RULE='DOCKER|docker0|docker-|br-[0-9a-f]{12}'

module_loaded() { read_file /proc/modules && [[ $'\n'$REPLY == *$'\n'"$1 "* ]]; }

# needs_no_own_rules FUNCTION: which answers with the first such rule, or with nothing.
needs_no_own_rules() {
  [[ $OWN_FIREWALL == refuse ]] || return 0
  "$1" || return
  [[ -z $REPLY ]] ||
    fail "This host has firewall rules of its own, such as \"$REPLY\". Leave the tweak out with -no-iptables."
}

# Fails if there may be rules that cannot be listed.
firewall_own_rule() {
  local family
  if module_loaded nf_tables; then
    if has nft; then
      nft_own_rule
    else
      iptables_own_rule iptables-save && { [[ -n $REPLY ]] || iptables_own_rule ip6tables-save; }
    fi || return
    [[ -z $REPLY ]] || return 0
  fi
  for family in ip ip6; do
    read_file "/proc/net/${family}_tables_names" && [[ -n $REPLY ]] || continue
    if has "${family}tables-legacy-save"; then REPLY=-legacy; else REPLY=; fi
    iptables_own_rule "${family}tables$REPLY-save" || return
    [[ -z $REPLY ]] || return 0
  done
  REPLY=
}

# Docker sets the FORWARD policy itself, and leaves DOCKER-USER for the host's own rules.
iptables_own_rule() {
  local line
  capture "$1" || fail "The firewall's rules cannot be listed. $REASON" || return
  while read -r line; do
    case $line in
    '-A DOCKER-USER -j RETURN') continue ;;
    '-A DOCKER-USER '* | :INPUT\ DROP* | :OUTPUT\ DROP*) ;;
    '-A '*) [[ ! $line =~ $DOCKERS_RULE ]] || continue ;;
    *) continue ;;
    esac
    REPLY=$line
    return
  done <<<"$REPLY"
  REPLY=
}

nft_own_rule() {
  local line table chain
  cached nft list ruleset || return
  while read -r line; do
    case $line in
    table\ *) table=$line chain= ;;
    chain\ *) chain=$line ;;
    '}') chain= ;;
    '' | '#'*) ;;
    *)
      if [[ -n $chain ]] && nft_rule_is_own "$table" "$chain" "$line"; then
        REPLY=$line
        return
      fi
      ;;
    esac
  done <<<"$REPLY"
  REPLY=
}

# nft_rule_is_own TABLE CHAIN LINE
nft_rule_is_own() {
  [[ $1 != 'table i'*' tunelab'* && ! $1 =~ $DOCKERS_RULE ]] || return 1
  case $2:$3 in
  *:type\ *) [[ $3 == *'policy drop'* && $2 != 'chain FORWARD {' ]] ;;
  'chain DOCKER-USER {':*) [[ ! $3 =~ ^(counter\ packets\ [0-9]+\ bytes\ [0-9]+\ )?return$ ]] ;;
  *) [[ ! $2$3 =~ $DOCKERS_RULE ]] ;;
  esac
}

# Files of /proc/sys. A `*` in a key stands for each interface. A value that starts with >= is never lowered.

NO_VALUE='(empty)'

sysctl_ids() {
  REPLY=sysctl:$1
  if [[ $1 == *'*'* ]]; then
    on_each_interface "sysctl:$1"
  elif [[ $1 =~ ^(net\.[a-z0-9]+\.(conf|neigh))\.([^.]+)\.(.+) && -d /sys/class/net/${BASH_REMATCH[3]//\//.} ]]; then
    # One file has one id, however a plan names it.
    REPLY="sysctl:${BASH_REMATCH[1]}.*.${BASH_REMATCH[4]}@${BASH_REMATCH[3]//\//.}"
  fi
}

# sysctl_path KEY INTERFACE
sysctl_path() {
  REPLY=/proc/sys/${1//.//}
  REPLY=${REPLY/\*/$2}
}

sysctl_read() {
  local path
  sysctl_path "$1" "$2"
  path=$REPLY
  [[ -e $path ]] || needs_host "This kernel has no $1, or it belongs to" || return
  whole_host || { sysctl_is_namespaced "$1" && [[ -w $path ]]; } || needs_host "$1 belongs to" || return
  [[ -f $path ]] || fail "This kernel has no $1." || return
  read_file "$path" || fail "$1 cannot be read." || return
  REPLY=${REPLY//[$'\t\n']/ }
  REPLY=${REPLY:-$NO_VALUE}
}

# A namespace lacks most of the machine's sysctls, or may only read them. On some kernels a few others can be
# written from inside one and still change the whole machine, so only these families are trusted.
sysctl_is_namespaced() {
  case $1 in
  net.ipv4.tcp_allowed_congestion_control | net.ipv6.icmp.ratemask) return 1 ;;
  net.core.* | net.ipv[46].* | net.unix.* | net.mptcp.*) ;;
  net.netfilter.nf_conntrack_*) [[ $1 =~ _(timeout|tcp_|acct|checksum|events|timestamp|log_invalid) ]] ;;
  *) return 1 ;;
  esac
}

# Where the host's own value has more numbers than the plan's, or higher ones after a >=, it keeps those.
sysctl_target() {
  local key=$1 value=$3 own=${5:-$4} numbers='^[0-9]+( [0-9]+)*$' index wanted own_numbers
  REPLY=${value#>=}
  if [[ $key == net.ipv4.tcp_congestion_control && $value != "$own" ]] && ! whole_host; then
    needs_allowed_congestion_control "$value" && REPLY=$value
  elif [[ $key == *.disable_ipv6 && $key != *.default.* && $value != 0 && $own == 0 ]]; then
    needs_no_ipv6_address && REPLY=${value#>=}
  elif [[ ($value == '>='* || $own == *' '*) && $REPLY =~ $numbers && $own =~ $numbers ]]; then
    # shellcheck disable=SC2206
    wanted=($REPLY) own_numbers=($own)
    for index in "${!own_numbers[@]}"; do
      if [[ -z ${wanted[index]} ]] || { [[ $value == '>='* ]] && is_above "${own_numbers[index]}" "${wanted[index]}"; }; then
        wanted[index]=${own_numbers[index]}
      fi
    done
    REPLY=${wanted[*]}
  fi
}

# As text, since some limits are too large for bash's arithmetic.
is_above() { [[ ${#1} -gt ${#2} || (${#1} == "${#2}" && $1 > $2) ]]; }

# The fourth column is an address's scope, and 00 is global.
needs_no_ipv6_address() {
  local global='[0-9a-f]{32} [0-9a-f]+ [0-9a-f]+ 00 '
  ! read_file /proc/net/if_inet6 || [[ ! $REPLY =~ $global ]] ||
    fail "Turning IPv6 off would delete the host's IPv6 addresses, and a revert could not bring them back."
}

# Asking for any other would have the machine load its module.
needs_allowed_congestion_control() {
  ! read_file /proc/sys/net/ipv4/tcp_allowed_congestion_control || contains "$1" "$REPLY" ||
    fail "A namespace may use only the machine's net.ipv4.tcp_allowed_congestion_control, which lacks $1."
}

sysctl_linked() {
  local key=$1 folder ids=''
  case $key in
  vm.dirty_*ratio | vm.dirty_*bytes) ids="sysctl:${key%_*}_ratio sysctl:${key%_*}_bytes" ;;
  vm.overcommit_ratio | vm.overcommit_kbytes) ids='sysctl:vm.overcommit_ratio sysctl:vm.overcommit_kbytes' ;;
  kernel.*watchdog) ids='sysctl:kernel.watchdog sysctl:kernel.nmi_watchdog sysctl:kernel.soft_watchdog' ;;
  net.ipv4.tcp_congestion_control) ids=sysctl:net.ipv4.tcp_allowed_congestion_control ;;
  net.ipv4.ip_forward | net.ipv4.conf.all.forwarding)
    on_each_interface offload:lro
    key=net.ipv4.conf.all.forwarding ids="$REPLY sysctl:net.ipv4.ip_forward sysctl:net.ipv4.conf.all.accept_redirects"
    ;;
  net.*.neigh.*.unres_qlen) ids=sysctl:${key}_bytes${2:+@$2} ;;
  net.*.neigh.*_time | net.*.neigh.*_time_ms) ids="sysctl:${key%_ms}${2:+@$2} sysctl:${key%_ms}_ms${2:+@$2}" ;;
  esac
  # What is set for all interfaces, or as their default, may reach each of them.
  if [[ $key =~ ^(net\.ipv[46]\.(conf|neigh))\.(all|default)\.(.+) ]]; then
    local family=${BASH_REMATCH[1]} name=${BASH_REMATCH[4]}
    ids+=" sysctl:$family.all.$name sysctl:$family.default.$name"
    for folder in /sys/class/net/*; do ids+=" sysctl:$family.*.$name@${folder##*/}"; done
  fi
  REPLY=$ids
}

sysctl_write() {
  sysctl_path "$1" "$2"
  write_kernel_file "$REPLY" "${3#"$NO_VALUE"}" && return
  local status=$?
  # The kernel's answers for an algorithm that it was built without, and for a sysctl that is only for reading.
  [[ $REASON != *'No such file'* && $REASON != *'Permission denied'* ]] || status=$REFUSED
  return "$status"
}

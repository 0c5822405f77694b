# The CPUs that this host may use. Sets are words ("0 1 2"), lists are the kernel's ("0-2"), masks are hex.

# cpus_expand LIST
cpus_expand() {
  local range cpu cpus=
  for range in ${1//,/ }; do
    for ((cpu = ${range%-*}; cpu <= ${range#*-}; cpu++)); do cpus+=" $cpu"; done
  done
  REPLY=${cpus# }
}

# cpus_list CPU…, in rising order
cpus_list() {
  local cpu last=-2 list=
  for cpu; do
    if ((cpu == last + 1)); then list=${list%-"$last"}-$cpu; else list+=,$cpu; fi
    last=$cpu
  done
  REPLY=${list#,}
}

# cpus_mask CPU…: without commas or leading zeros.
cpus_mask() {
  local cpu index top=0 words=() mask=
  for cpu; do
    words[cpu / 32]=$((words[cpu / 32] | 1 << cpu % 32))
    ((cpu / 32 <= top)) || top=$((cpu / 32))
  done
  for ((index = top; index >= 0; index--)); do printf -v mask '%s%08x' "$mask" "${words[index]:-0}"; done
  mask_plain "$mask"
}

mask_plain() {
  [[ ${1//,/} =~ ^0*(.+)$ ]]
  REPLY=${BASH_REMATCH[1]:-0}
}

# The kernel reads a mask in words of 32 bits.
mask_for_kernel() {
  local rest=$1 low=
  while ((${#rest} > 8)); do
    low=,${rest: -8}$low
    rest=${rest:0:${#rest}-8}
  done
  REPLY=$rest$low
}

# Fills the array CPUS: on a host all that are online, in a namespace those of this process.
cpus_load() {
  ((${#CPUS[@]} == 0)) || return 0
  if whole_host; then
    read_file /sys/devices/system/cpu/online
  else
    read_file /proc/self/status
    REPLY=${REPLY#*Cpus_allowed_list:?}
  fi
  cpus_expand "${REPLY%%$'\n'*}"
  # shellcheck disable=SC2206
  CPUS=($REPLY)
}

# cpus_ours LIST: the members of LIST that are in CPUS.
cpus_ours() {
  local cpu ours=
  cpus_load
  cpus_expand "$1"
  for cpu in $REPLY; do
    if contains "$cpu" "${CPUS[@]}"; then ours+=" $cpu"; fi
  done
  REPLY=${ours# }
}

# The first thread of each physical core.
cpus_one_per_core() {
  local cpu chosen=
  cpus_load
  for cpu in "${CPUS[@]}"; do
    read_file "/sys/devices/system/cpu/cpu$cpu/topology/thread_siblings_list" || REPLY=$cpu
    cpus_ours "$REPLY"
    [[ ${REPLY%% *} != "$cpu" ]] || chosen+=" $cpu"
  done
  REPLY=${chosen# }
}

# Fills the array NODES with the set of CPUs of each NUMA node that has some of ours.
nodes_load() {
  ((${#NODES[@]} == 0)) || return 0
  local file
  cpus_load
  for file in /sys/devices/system/node/node{?,??}/cpulist; do
    read_file "$file"
    cpus_ours "$REPLY"
    [[ -z $REPLY ]] || NODES+=("$REPLY")
  done
  ((${#NODES[@]})) || NODES=("${CPUS[*]}")
}

# node_of CPU: the set of CPUs in its node.
node_of() {
  nodes_load
  for REPLY in "${NODES[@]}"; do
    if contains "$1" "$REPLY"; then return; fi
  done
  REPLY=${CPUS[*]}
}

# needs_cpus COUNT WHAT
needs_cpus() {
  cpus_load
  ((${#CPUS[@]} < $1)) || return 0
  local fix='Deploy --lab aws with a larger -c serverType.'
  whole_host || fix='Give it more with --server-cpus, or use --lab vm or --lab aws.'
  fail "$2 needs $1 CPUs, and the server has ${#CPUS[@]}. $fix"
}

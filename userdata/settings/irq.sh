# The `affinity` of the queues' interrupts: a list of CPUs for each.
#   per-queue   queue N on CPU N
#   per-node    the queues of all interfaces take the NUMA nodes in turn, as far apart as they can be

import lib/queue-irqs

irq_ids() { on_each_interface "irq:$1"; }

irq_read() {
  local irq lists=
  needs_host 'Interrupts belong to' && cached queue_irqs "$2" || return
  [[ -n $REPLY ]] || fail "/proc/interrupts names no queue of $2 in a way that is known here." || return
  while read -r _ irq; do
    read_file "/proc/irq/$irq/smp_affinity_list" || fail "Interrupt $irq has no affinity." || return
    lists+=" $REPLY"
  done <<<"$REPLY"
  REPLY=${lists# }
}

irq_target() {
  local interface=$2 policy=$3 queue cpus=
  cpus_load
  if [[ $policy == per-queue ]]; then needs_cpus 2 'Placing interrupts' && needs_even_rss "$interface" || return; fi
  cached queue_irqs "$interface"
  while read -r queue _; do
    if [[ $policy == per-queue ]]; then REPLY=${CPUS[queue % ${#CPUS[@]}]}; else irq_cpu_by_node "$interface" "$queue"; fi
    cpus+=" $REPLY"
  done <<<"$REPLY"
  REPLY=${cpus# }
}

irq_restored() { fit_to_queues "$3" "$4"; }

# irq_cpu_by_node INTERFACE QUEUE
irq_cpu_by_node() {
  local position=0 queues slot per_node node
  nodes_load
  queue_count "$1" rx
  queues=$REPLY
  while [[ ${INTERFACES[position]} != "$1" ]]; do position=$((position + 1)); done
  slot=$((position * queues + $2))
  per_node=$(((${#INTERFACES[@]} * queues + ${#NODES[@]} - 1) / ${#NODES[@]}))
  # shellcheck disable=SC2206
  node=(${NODES[slot % ${#NODES[@]}]})
  slot=$((slot / ${#NODES[@]} % per_node))
  REPLY=${node[slot * ${#node[@]} / per_node]}
}

# A queue that RSS never picks would leave its CPU's worker idle. A NIC with no table spreads by itself.
needs_even_rss() {
  local queue used
  rss_entries "$1" || return 0
  used=$REPLY
  queue_count "$1" rx
  for ((queue = 0; queue < REPLY; queue++)); do
    contains "$queue" "$used" || fail "RSS sends nothing to queue $queue of $1. Run \`ethtool -X $1 default\`." || return
  done
}

irq_write() {
  local irq lists="$3 "
  cached queue_irqs "$2"
  while read -r _ irq; do
    if ! write_kernel_file "/proc/irq/$irq/smp_affinity_list" "${lists%% *}"; then
      # The kernel's answer for an interrupt that it places itself.
      [[ $REASON != *'Input/output error'* && $REASON != *'not permitted'* ]] || return "$REFUSED"
      return 1
    fi
    lists=${lists#* }
  done <<<"$REPLY"
}

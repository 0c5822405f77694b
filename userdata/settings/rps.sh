# The `cpus` that process each receive queue's packets, by where that queue's interrupt is now:
# off, all, all-but-irq, node, node-but-irq, or a number of CPUs that follow the interrupt's in its node.

import lib/queue-irqs

rps_ids() { on_each_interface "rps:$1"; }

rps_read() { queue_files_read "$2" rx rps_cpus; }

rps_target() {
  local interface=$2 policy=$3 queue queues masks=
  cpus_load
  queue_count "$interface" rx
  queues=$REPLY
  for ((queue = 0; queue < queues; queue++)); do
    rps_cpus "$policy" "$interface" "$queue" || return
    # shellcheck disable=SC2086
    cpus_mask $REPLY
    masks+=" $REPLY"
  done
  REPLY=${masks# }
}

rps_restored() { fit_to_queues "$3" "$4" 0; }

rps_write() { queue_files_write "$2" rx rps_cpus "$3"; }

# rps_cpus POLICY INTERFACE QUEUE
rps_cpus() {
  local irq_cpu pool
  case $1 in
  off) REPLY= && return ;;
  all) REPLY=${CPUS[*]} && return ;;
  esac
  rps_irq_cpu "$2" "$3" || return
  irq_cpu=$REPLY
  if [[ $1 == all-but-irq ]]; then REPLY=${CPUS[*]}; else node_of "${irq_cpu:-${CPUS[0]}}"; fi
  [[ $1 != node ]] || return 0
  pool=" $REPLY "
  [[ $pool != *" $irq_cpu "* ]] || pool="${pool#* "$irq_cpu" }${pool%% "$irq_cpu" *}"
  # shellcheck disable=SC2086
  rps_take "$1" $pool
}

# rps_take POLICY CPU…
rps_take() {
  local available=$(($# - 1)) count=$1
  [[ $1 != *-but-irq ]] || count=$((available > 0 ? available : 1))
  ((count <= available)) ||
    fail "rps=$1 needs $count CPUs beside the interrupt's in its node, and there are $available. Deploy --lab aws with a larger -c serverType." ||
    return
  REPLY=${*:2:count}
}

# rps_irq_cpu INTERFACE QUEUE. Nothing in a namespace: veth receives on its sender's CPU, which is none of the server's.
rps_irq_cpu() {
  local irq allowed pattern=$'\n'"$2 ([0-9]+)"
  REPLY=
  whole_host || return 0
  cached queue_irqs "$1" && [[ $'\n'$REPLY =~ $pattern ]] ||
    fail "/proc/interrupts names no interrupt for queue $2 of $1." || return
  irq=${BASH_REMATCH[1]}
  # The effective CPU lags until the next interrupt, so it decides only among several allowed ones.
  read_file "/proc/irq/$irq/smp_affinity_list"
  allowed=$REPLY
  [[ $allowed == *[-,]* ]] && read_file "/proc/irq/$irq/effective_affinity_list" && [[ -n $REPLY ]] || REPLY=$allowed
  REPLY=${REPLY%%[-,]*}
}

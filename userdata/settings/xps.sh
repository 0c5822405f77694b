# The `map` of CPUs to transmit queues: per-queue, or none.

xps_ids() { on_each_interface "xps:$1"; }

xps_read() { queue_files_read "$2" tx xps_cpus; }

xps_target() {
  local queue queues index senders masks=
  needs_cpus 2 XPS || return
  queue_count "$2" tx
  queues=$REPLY
  for ((queue = 0; queue < queues; queue++)); do
    senders=()
    if [[ $3 == per-queue ]]; then
      for ((index = queue; index < ${#CPUS[@]}; index += queues)); do senders+=("${CPUS[index]}"); done
    fi
    cpus_mask "${senders[@]}"
    masks+=" $REPLY"
  done
  REPLY=${masks# }
}

xps_restored() { fit_to_queues "$3" "$4" 0; }

xps_write() { queue_files_write "$2" tx xps_cpus "$3"; }

# The `flows` that RFS tracks on an interface. Its receive queues share them, each with a power of two.

rfs_ids() { on_each_interface "rfs:$1"; }

rfs_read() { queue_files_read "$2" rx rps_flow_cnt; }

rfs_target() {
  local interface=$2 flows=$3 queues each=1
  queue_count "$interface" rx
  queues=$REPLY
  while ((each * queues < flows)); do each=$((each * 2)); done
  fit_to_queues '' "$4" "$each"
}

rfs_restored() { fit_to_queues "$3" "$4" 0; }

rfs_write() { queue_files_write "$2" rx rps_flow_cnt "$3"; }

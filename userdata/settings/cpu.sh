# A value for each CPU: its `governor`, or the `idle-latency` in µs that it may take to wake, where 0 is any.

declare -gA CPU_FILES
CPU_FILES=(['governor']=cpufreq/scaling_governor ['idle-latency']=power/pm_qos_resume_latency_us)
CPU_FOLDER=/sys/devices/system/cpu/cpu

cpu_read() {
  local cpu values=''
  needs_host 'The CPUs belong to' || return
  cpus_load
  [[ $1 != idle-latency || -d $CPU_FOLDER${CPUS[0]}/cpuidle/state1 ]] ||
    fail 'The kernel controls no C-states here. On EC2, only the larger sizes offer them.' || return
  for cpu in "${CPUS[@]}"; do
    read_file "$CPU_FOLDER$cpu/${CPU_FILES[$1]}" ||
      fail "The kernel has no ${CPU_FILES[$1]} here. On EC2, only the largest sizes offer it." || return
    values+=" $REPLY"
  done
  REPLY=${values# }
}

cpu_target() {
  if [[ $1 == governor ]] && read_file "$CPU_FOLDER${CPUS[0]}/cpufreq/scaling_available_governors"; then
    contains "$3" "$REPLY" || fail "The kernel offers no governor $3 here, only: ${REPLY% }." || return
  fi
  REPLY=${CPUS[*]/*/$3}
}

cpu_write() {
  local value index=0
  for value in $3; do write_kernel_file "$CPU_FOLDER${CPUS[index++]}/${CPU_FILES[$1]}" "$value" || return; done
}

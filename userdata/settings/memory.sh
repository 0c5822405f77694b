# Transparent `hugepages`: always, madvise or never.

HUGEPAGES_FILE=/sys/kernel/mm/transparent_hugepage/enabled

memory_read() {
  needs_host 'Huge pages belong to' || return
  read_file "$HUGEPAGES_FILE" && [[ $REPLY =~ \[([a-z]+)\] ]] || fail 'This kernel has no transparent huge pages.' || return
  REPLY=${BASH_REMATCH[1]}
}

# The kernel keeps more memory free while it gathers huge pages.
memory_linked() { REPLY=sysctl:vm.min_free_kbytes; }

memory_write() { write_kernel_file "$HUGEPAGES_FILE" "$3"; }

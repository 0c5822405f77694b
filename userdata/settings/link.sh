# Files of /sys/class/net/INTERFACE.

link_ids() { on_each_interface "link:$1"; }

link_read() { read_file "/sys/class/net/$2/$1" || fail "This kernel has no $1."; }

link_write() { write_kernel_file "/sys/class/net/$2/$1" "$3"; }

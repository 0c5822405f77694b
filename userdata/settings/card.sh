# The NIC's `access`: direct through SR-IOV. It is chosen when an instance is launched, so it is only read.

SR_IOV_DRIVERS='ena ixgbevf iavf mlx5_core'

card_ids() { on_each_interface "card:$1"; }

card_read() {
  interface_driver "$2" && contains "$REPLY" "$SR_IOV_DRIVERS" ||
    fail "$2${REPLY:+ ($REPLY)} is not an SR-IOV NIC. The ENA NIC of --lab aws always is." || return
  REPLY=direct
}

card_target() { fixed_because 'This NIC always uses SR-IOV.'; }

# What EC2 decides about a NIC, and a host can only read: its `access`, direct through SR-IOV, and `ena-express`.

SR_IOV_DRIVERS='ena ixgbevf iavf mlx5_core'

card_ids() { on_each_interface "card:$1"; }

card_read() {
  if [[ $1 == ena-express ]]; then
    has ethtool && cached ethtool -S "$2" && [[ $REPLY =~ ena_srd_mode:\ [13] ]] && REPLY=on ||
      fail "$2 does not use ENA Express. On instance types that have it, turn it on for both hosts' NICs with \`aws ec2 modify-network-interface-attribute --ena-srd-specification EnaSrdEnabled=true\`."
  else
    interface_driver "$2" && contains "$REPLY" "$SR_IOV_DRIVERS" && REPLY=direct ||
      fail "$2${REPLY:+ ($REPLY)} is not an SR-IOV NIC. The ENA NIC of --lab aws always is."
  fi
}

card_target() { fixed_because "EC2 or the hardware decides this, and $2 has it."; }

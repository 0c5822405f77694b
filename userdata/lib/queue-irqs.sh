# Which interrupts serve a NIC's queues. The engine and the counters share this, and `tunelab diagnose`
# sends it to hosts that have no engine, so it imports nothing.

# queue_irqs INTERFACE: prints "QUEUE IRQ" lines in queue order, a queue's receive interrupt first.
queue_irqs() {
  local irq name queue blocks=0 named=() receive=() transmit=()
  local queues=("/sys/class/net/$1/queues/rx"-*)
  local both='(-TxRx-|-Tx-Rx-|-rxtx-|-rx-|-input\.|mlx5_comp|mana_q)([0-9]+)(@|$)'
  local transmit_only='(-tx-|-output\.)([0-9]+)$' block='-ntfy-(blk|block\.)([0-9]+)(@|$)'
  while read -r irq name; do
    [[ -n $irq ]] || continue
    named[irq]=$name
    if [[ $name =~ $block ]]; then blocks=$((blocks + 1)); fi
  done <<<"$(device_irqs "$1")"

  for irq in "${!named[@]}"; do
    if [[ ${named[irq]} =~ $both ]]; then
      receive[BASH_REMATCH[2]]+=" $irq"
    elif [[ ${named[irq]} =~ $transmit_only ]]; then
      transmit[BASH_REMATCH[2]]+=" $irq"
    elif [[ ${named[irq]} =~ $block ]]; then
      # gve gives the first half of its blocks to transmit queues, and the second to receive queues.
      queue=$((BASH_REMATCH[2] - blocks / 2))
      if ((queue < 0)); then transmit[BASH_REMATCH[2]]+=" $irq"; else receive[queue]+=" $irq"; fi
    fi
  done
  # Drivers keep interrupts for queues that are not in use.
  for ((queue = 0; queue < ${#queues[@]}; queue++)); do
    for irq in ${receive[queue]-} ${transmit[queue]-}; do echo "$queue $irq"; done
  done
}

# device_irqs INTERFACE: prints "IRQ NAME" for each interrupt of the interface's device. The kernel lists
# them in msi_irqs, since a name can outlast a renaming of the interface. Without that list, names decide.
device_irqs() {
  local irq line name device=/sys/class/net/$1/device bus=none virtio=none listed
  for name in "$device"/driver/*; do
    if [[ $name -ef $device ]]; then bus=${name##*/}; fi
  done
  listed=$device/msi_irqs
  if [[ $bus == virtio* ]]; then virtio=$bus listed=$device/../msi_irqs; fi
  while read -r irq line; do
    irq=${irq%:} name=${line##* }
    [[ $irq != *[!0-9]* ]] || continue
    if [[ -d $listed ]]; then
      [[ -e $listed/$irq ]] || continue
    else
      [[ $name == "$1"-* || $name == *-"$1"-* || $name == "$virtio"-* || $name == *@pci:"$bus" ]] || continue
    fi
    echo "$irq $name"
  done </proc/interrupts
}

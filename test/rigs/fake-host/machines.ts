// Machines as their makers' documents describe them. None is a recording.

const range = (count, first = 0) => Array.from({ length: count }, (_, index) => first + index);

const AL2023 = {
  release: 'ID="amzn"\nVERSION_ID="2023"\nPRETTY_NAME="Amazon Linux 2023.12"',
  kernel: '6.1.150-174.273.amzn2023.x86_64',
  architecture: 'x86_64',
  interfaces: ['ens5'],
  irqChip: 'PCI-MSIX-0000:00:05.0   1-edge',
  coalescing: { 'adaptive-rx': 'on', 'rx-usecs': 20, 'tx-usecs': 64 },
  neverTask: true,
  natModules: ['nf_tables', 'nft_compat', 'nft_chain_nat', 'br_netfilter'],
  programs: ['grubby', 'dnf'],
  cpus: 4,
  threads: 2,
  nodes: ['0-3'],
  queues: 4,
};

export const C5N_XLARGE = AL2023;

export const C5N_18XLARGE = { ...AL2023, cpus: 72, nodes: ['0-17,36-53', '18-35,54-71'], queues: 32 };

export const GRAVITON = {
  ...AL2023,
  kernel: '6.12.40-63.114.amzn2023.aarch64',
  architecture: 'aarch64',
  interfaces: ['ens34'],
  irqChip: 'ITS-MSI 81921 Edge',
  threads: 1,
};

export const AMAZON_LINUX_2 = {
  ...AL2023,
  release: 'ID="amzn"\nVERSION_ID="2"\nPRETTY_NAME="Amazon Linux 2"',
  kernel: '4.14.355-280.679.amzn2.x86_64',
  interfaces: ['eth0'],
  irqChip: 'PCI-MSI 81921-edge',
  coalescing: { 'adaptive-rx': 'off', 'rx-usecs': 0, 'tx-usecs': 64 },
  neverTask: false,
  natModules: ['iptable_filter', 'iptable_nat', 'br_netfilter'],
  programs: ['grubby', 'dhclient'],
  old: true,
};

export const UBUNTU = {
  ...AL2023,
  release: 'ID=ubuntu\nID_LIKE=debian\nVERSION_ID="24.04"\nPRETTY_NAME="Ubuntu 24.04 LTS"',
  programs: ['update-grub'],
};

/** The nginx article's machine. */
export const C3_8XLARGE = { ...AL2023, cpus: 32, nodes: ['0-15', '16-31'], queues: 2 };

export const BOOT_ARGUMENTS = 'console=ttyS0,115200n8 nvme_core.io_timeout=4294967295';

/** The files that outlive a boot. */
export const diskOf = ({ release, bootArguments = BOOT_ARGUMENTS }) => ({
  'etc/os-release': release,
  'etc/default/grub': `GRUB_CMDLINE_LINUX_DEFAULT="${bootArguments}"\nGRUB_TIMEOUT=0`,
  'etc/systemd/system/multi-user.target.wants/.keep': '',
  'etc/tunelab/host.conf': 'role=server\nscope=host\nruntime=docker',
  'boot/arguments': bootArguments,
  'boot/grub/grub.cfg': `menuentry Linux {\n\tlinux\t/boot/vmlinuz ${bootArguments}\n}`,
  'var/lib/tunelab/work/.keep': '',
  'var/fake/calls': '',
  'var/fake/faults': '',
});

const SYSCTLS = {
  'vm/swappiness': 60,
  'vm/dirty_ratio': 20,
  'vm/dirty_bytes': 0,
  'net/core/rps_sock_flow_entries': 0,
  'net/ipv4/conf/all/rp_filter': 0,
  'net/core/somaxconn': 4096,
  'net/core/busy_poll': 0,
  'net/ipv4/tcp_max_syn_backlog': 512,
  'net/ipv4/tcp_congestion_control': 'cubic',
};
const UNITS = ['irqbalance', 'docker', 'docker.socket', 'containerd', 'chronyd', 'sshd', 'amazon-ssm-agent'];

/** The interrupt of a queue. The one before each card's first is for management. */
export const irqOf = (card, queue) => 100 * (card + 1) + queue - 5;

/** The files that a boot makes anew. */
export function memoryOf(machine) {
  const cores = machine.cpus / machine.threads;
  const siblings = (cpu) => range(machine.threads).map((thread) => (cpu % cores) + thread * cores);
  return Object.fromEntries([
    ...Object.entries(SYSCTLS).map(([path, value]) => [`proc/sys/${path}`, value]),
    ['proc/sys/kernel/osrelease', machine.kernel],
    ['proc/uptime', '5.20 18.01'],
    ['proc/modules', 'ena 163840 0 - Live 0x0'],
    ['proc/interrupts', interruptsOf(machine)],
    ['proc/net/route', `Iface\tDestination\tGateway\n${machine.interfaces[0]}\t00000000\t0100000A`],
    // networkd's only packet socket is for LLDP.
    ['proc/net/packet', 'sk RefCnt Type Proto Iface R Rmem User Inode\nffff8880 3 3 88cc 2 1 0 192 16001'],
    ['sys/class/dmi/id/sys_vendor', 'Amazon EC2'],
    ['sys/class/dmi/id/board_asset_tag', 'i-0123456789abcdef0'],
    ['sys/devices/system/clocksource/clocksource0/current_clocksource', 'kvm-clock'],
    ['sys/devices/system/clocksource/clocksource0/available_clocksource', 'kvm-clock tsc acpi_pm '],
    ['sys/devices/system/cpu/online', `0-${machine.cpus - 1}`],
    ...range(machine.cpus).map((cpu) => [
      `sys/devices/system/cpu/cpu${cpu}/topology/thread_siblings_list`,
      siblings(cpu).join(),
    ]),
    ...machine.nodes.map((cpus, node) => [`sys/devices/system/node/node${node}/cpulist`, cpus]),
    ...machine.interfaces.flatMap((name, card) => cardOf(machine, name, card)),
    ...UNITS.map((unit) => [`run/fake/units/${unit}`, 'active']),
    ['run/systemd/system/.keep', ''],
    ['run/fake/architecture', machine.architecture],
    ['run/fake/audit-enabled', 1],
    ['run/fake/nat-modules', machine.natModules.join('\n')],
    ...(machine.neverTask ? [['run/fake/never-task', '']] : []),
    ...(machine.old
      ? [
          ['run/fake/old-tools', ''],
          ['proc/net/ip_tables_names', 'nat\nfilter'],
        ]
      : []),
  ]);
}

function cardOf(machine, name, card) {
  const net = `sys/class/net/${name}`;
  const since58 = machine.old ? [] : [[`${net}/napi_defer_hard_irqs`, 0]];
  return [
    [`${net}/ifindex`, card + 2],
    [`${net}/operstate`, 'up'],
    [`${net}/device/uevent`, 'DRIVER=ena\nPCI_CLASS=20000'],
    [`${net}/gro_flush_timeout`, 0],
    ...since58,
    ...range(machine.queues).flatMap((queue) => [
      [`${net}/queues/rx-${queue}/rps_cpus`, 0],
      [`${net}/queues/rx-${queue}/rps_flow_cnt`, 0],
      [`${net}/queues/tx-${queue}/xps_cpus`, 0],
    ]),
    ...range(machine.queues + 1, -1).map((queue) => [
      `proc/irq/${irqOf(card, queue)}/smp_affinity_list`,
      `0-${machine.cpus - 1}`,
    ]),
    ...Object.entries({
      ...machine.coalescing,
      gro: 'on',
      'rx-ring': 1024,
      'tx-ring': 1024,
      'max-queues': machine.queues,
    }).map(([key, value]) => [`run/fake/${name}/${key}`, value]),
  ];
}

function interruptsOf(machine) {
  const line = (irq, name) =>
    `${String(irq).padStart(4)}: ${'         0 '.repeat(machine.cpus)} ${machine.irqChip}      ${name}`;
  const cards = machine.interfaces.flatMap((name, card) => [
    line(irqOf(card, -1), 'ena-mgmnt@pci:0000:00:05.0'),
    ...range(machine.queues).map((queue) => line(irqOf(card, queue), `${name}-Tx-Rx-${queue}`)),
  ]);
  return [
    range(machine.cpus)
      .map((cpu) => `      CPU${cpu}`)
      .join(''),
    ...cards,
    'ERR:          0',
  ].join('\n');
}

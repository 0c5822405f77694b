// The texts of userdata/trial/counters.sh, for a host whose counters a test chooses.

const device = (name, packets, fifo = 0) =>
  `${name}: 0 ${packets} 0 0 ${fifo} 0 0 0 0 ${packets} 0 0 0 0 0 0`;
const table = (protocol, counts) =>
  `${protocol}: ${Object.keys(counts).join(' ')}\n${protocol}: ${Object.values(counts).join(' ')}`;

export const stat = (pid, name, { parent = 1, user = 0, system = 0, faults = 0 } = {}) =>
  `${pid} (${name}) S ${parent} 1 1 0 -1 0 0 0 ${faults} 0 ${user} ${system} 900 900`;

/**
 * A busy, healthy host of two CPUs, `n` seconds after its counters were zero. `changes(n)` replaces whole
 * sections, and adds to TCP's counters under the key `tcp`.
 */
export function snapshot(n, changes = () => ({})) {
  const { tcp, ...replaced } = changes(n);
  const sections = {
    clock: `at ${1000 + n}`,
    '/proc/softirqs': `   CPU0 CPU1\n  NET_TX: 1 1\n  NET_RX: ${n * 500} ${n * 500}`,
    '/proc/interrupts': `   CPU0 CPU1\n 30: ${n * 100} 0 PCI-MSI a\n 31: 0 ${n * 100} PCI-MSI b\n 32: ${n * 50} 0 PCI-MSI c`,
    '/proc/sys/fs/file-nr': '900\t0\t100000',
    '/proc/net/softnet_stat': '00000010 00000000 00000005',
    '/proc/net/dev': device('  eth0', n * 10_000),
    '/proc/self/net/snmp': table('Tcp', { PassiveOpens: n * 10, InSegs: n * 10_000, OutSegs: n * 10_000 }),
    '/proc/self/net/netstat': table('TcpExt', { TW: 0, ...tcp }),
    '/proc/self/net/dev': `${device('    lo', n)}\n${device('  eth0', n * 10_000)}`,
    sysctls: '/proc/sys/net/core/somaxconn:4096\n/proc/sys/net/ipv4/tcp_syncookies:1',
    listeners: 'State Recv-Q Send-Q\nLISTEN 0 511 0.0.0.0:80 0.0.0.0:*\n\t skmem:(r0,rb131072,bl0,d0)',
    processes: stat(7, 'my (web) app', { user: n * 92, system: n * 8 }),
    holders: '7',
    servers: '7 40',
    '/proc/7/limits': 'Max open files            1024                 4096                 files',
    '/proc/7/status': 'Cpus_allowed:\t00000000,00000003',
    'ethtool eth0': `NIC statistics:\n     queue_0_rx_cnt: ${n * 6000}\n     queue_1_rx_cnt: ${n * 4000}`,
    'irqs eth0': '0 30\n0 32\n1 31',
    ...replaced,
  };
  return Object.entries(sections)
    .map(([heading, text]) => `\n==> ${heading} <==\n${text}\n`)
    .join('');
}

const BUSY = { user: 20, system: 30, idle: 30, softirq: 20 };

/** A sample at each of `times`. Each CPU is its ticks in a second. */
export function samples(times, cpus = [BUSY, BUSY]) {
  const ticks = (n, { user = 0, system = 0, idle = 0, softirq = 0, steal = 0 }) =>
    [user, 0, system, idle, 0, 0, softirq, steal].map((count) => count * n).join(' ');
  return times
    .flatMap((n) => [
      `at ${1000 + n}`,
      'cpu  1 2 3 4 5 6 7 8 9 10',
      ...cpus.map((cpu, index) => `cpu${index} ${ticks(n, cpu)}`),
      `intr ${n * 500} 0 0`,
      `ctxt ${n * 70}`,
      `net ${device('  eth0', n * 10_000)}`,
      table('Tcp', { PassiveOpens: n * 10 }),
    ])
    .join('\n');
}

export const files = (changes, cpus) => ({
  before: snapshot(10, changes),
  samples: samples([11, 19], cpus),
  after: snapshot(20, changes),
});

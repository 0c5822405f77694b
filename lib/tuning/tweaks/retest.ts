import { EXTREME_ARTICLE } from '../sources';
import type { Tweak } from '../types';
import { atLeast, fromSource, kernelArguments, settings } from './define';

function sysctls(values: Readonly<Record<string, string | number>>): Pick<Tweak, 'on' | 'off'> {
  return { on: settings('sysctl', values), off: [] };
}

/** What the article tried without gain, to be tried again. Where it gives no value, the value is ours. */
export const RETEST_TWEAKS = fromSource(EXTREME_ARTICLE, [
  {
    name: 'long-timeslices',
    does: 'Lets a task run for longer before another may take its CPU. Linux 5.12 and older.',
    why: 'Workers might be switched out less often.',
    risk: 'latency',
    caution: 'Other tasks wait for longer.',
    on: atLeast({
      'kernel.sched_min_granularity_ns': 10_000_000,
      'kernel.sched_wakeup_granularity_ns': 15_000_000,
    }),
    off: [],
  },
  {
    name: 'no-hugepages',
    does: 'Turns off transparent huge pages.',
    why: 'The kernel might spend less time gathering them.',
    risk: 'none',
    ...kernelArguments('transparent_hugepage=never'),
  },
  {
    name: 'skew-tick',
    does: "Staggers the CPUs' timer ticks.",
    why: 'They might contend less for the same locks.',
    risk: 'none',
    ...kernelArguments('skew_tick=1'),
  },
  {
    name: 'no-ipv6',
    does: 'Boots without IPv6.',
    why: 'The stack might do less for each packet.',
    risk: 'availability',
    caution: 'Anything that listens on or connects to an IPv6 address fails.',
    ...kernelArguments('ipv6.disable=1'),
  },
  {
    name: 'large-llq-header',
    does: "Has ENA copy more of each packet straight into the NIC's memory.",
    why: 'A small response might need no second fetch.',
    risk: 'none',
    caution: 'The transmit ring is halved.',
    ...kernelArguments('ena.force_large_llq_header=1'),
  },
  {
    name: 'no-segmentation',
    does: 'Turns off segmentation offload and scatter-gather.',
    why: 'A response that fits in one packet needs neither.',
    risk: 'none',
    caution: 'Large responses cost more CPU.',
    on: settings('offload', { gso: 'off', tso: 'off', sg: 'off' }),
    off: [],
  },
  {
    name: 'no-checksum-offload',
    does: 'Computes checksums on the CPU.',
    why: 'For small packets that might cost less than asking the NIC.',
    risk: 'none',
    on: settings('offload', { tx: 'off', rx: 'off' }),
    off: [],
  },
  {
    name: 'no-source-validation',
    does: 'Turns off reverse-path filtering.',
    why: 'A received packet might need one route lookup fewer.',
    risk: 'security',
    caution: 'Packets with forged source addresses are accepted.',
    ...sysctls({ 'net.ipv4.conf.all.rp_filter': 0, 'net.ipv4.conf.*.rp_filter': 0 }),
  },
  {
    name: 'accept-local',
    does: "Accepts packets that claim one of the host's own addresses.",
    why: 'It might skip a check of each source address.',
    risk: 'security',
    caution: 'Another machine can pass for this one.',
    published: 'slower',
    ...sysctls({ 'net.ipv4.conf.all.accept_local': 1 }),
  },
  {
    name: 'no-sack',
    does: "Turns off TCP's selective acknowledgements.",
    why: 'Each acknowledgement might take less work.',
    risk: 'none',
    caution: 'Recovery from loss is slower.',
    ...sysctls({ 'net.ipv4.tcp_sack': 0, 'net.ipv4.tcp_dsack': 0 }),
  },
  {
    name: 'no-timestamps',
    does: "Turns off TCP's timestamps.",
    why: 'Each packet is 12 bytes shorter.',
    risk: 'none',
    caution: 'Round trips are estimated less well, and ports in TIME_WAIT cannot be reused.',
    ...sysctls({ 'net.ipv4.tcp_timestamps': 0 }),
  },
  {
    name: 'large-buffers',
    does: "Lets a connection's buffers grow to 16 MB.",
    why: 'A sender might wait less often for room.',
    risk: 'none',
    on: atLeast({ 'net.ipv4.tcp_rmem': '4096 131072 16777216', 'net.ipv4.tcp_wmem': '4096 65536 16777216' }),
    off: [],
  },
  {
    name: 'no-rcvbuf-tuning',
    does: 'Keeps receive buffers at their first size.',
    why: 'Each read might skip some arithmetic.',
    risk: 'none',
    caution: 'Large uploads are slower.',
    ...sysctls({ 'net.ipv4.tcp_moderate_rcvbuf': 0 }),
  },
  {
    name: 'no-idle-restart',
    does: "Keeps a connection's congestion window while it is idle.",
    why: 'A kept-alive connection need not start slowly again.',
    risk: 'none',
    ...sysctls({ 'net.ipv4.tcp_slow_start_after_idle': 0 }),
  },
  {
    name: 'tcp-low-latency',
    does: "Sets TCP's low-latency flag, which Linux has ignored since 4.14.",
    why: 'It once bypassed a queue on the way to the reader.',
    risk: 'none',
    ...sysctls({ 'net.ipv4.tcp_low_latency': 1 }),
  },
  {
    name: 'netdev-budget',
    does: 'Doubles the packets that one round of receiving may take.',
    why: 'Less of the work might be put off to ksoftirqd.',
    risk: 'none',
    on: atLeast({ 'net.core.netdev_budget': 600 }),
    off: [],
  },
  {
    name: 'long-backlog',
    does: 'Lengthens the queue between RPS and a CPU, and takes more from it at a time.',
    why: 'With RPS, a burst might not be dropped.',
    risk: 'none',
    on: atLeast({ 'net.core.netdev_max_backlog': 10_000, 'net.core.dev_weight': 128 }),
    off: [],
  },
]).map((tweak) => ({ published: 'no gain', ...tweak }));

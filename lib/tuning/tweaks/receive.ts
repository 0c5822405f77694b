import { MILLION_ARTICLE } from '../sources';
import { fromSource, settings, WITHOUT_IRQBALANCE } from './define';

const NO_IRQBALANCE = settings('service', { irqbalance: 'stopped' });

/** Spreading the work of receiving over a large machine. */
export const RECEIVE_TWEAKS = fromSource(MILLION_ARTICLE, [
  {
    name: 'sr-iov',
    does: 'Checks that the NIC is reached directly, not through the hypervisor. ENA always is.',
    why: "Packets skip the hypervisor's software switch.",
    risk: 'none',
    published: '+26%',
    on: settings('card', { access: 'direct' }),
    off: [],
  },
  {
    name: 'queues',
    does: 'Sets the number of queues, stops irqbalance, and gives their interrupts to the NUMA nodes in turn.',
    why: "One CPU takes each queue's interrupts, and it can become the limit.",
    risk: 'availability',
    caution: 'The link drops for a moment when the number changes.',
    takes: { pattern: /^[1-9]\d{0,2}$/, expected: 'a number of queues from 1 to 999' },
    on: [
      ...settings('channels', { queues: '$value' }),
      ...settings('irq', { affinity: 'per-node' }),
      ...NO_IRQBALANCE,
    ],
    off: [],
  },
  {
    name: 'rps',
    does: "Hands each queue's packets on to a set of CPUs, chosen by where its interrupt is, and stops irqbalance.",
    why: 'The CPU that takes the interrupts no longer runs TCP for every packet as well.',
    risk: 'latency',
    caution: `With a queue for each CPU it only adds work. ${WITHOUT_IRQBALANCE}`,
    takes: {
      pattern: /^(all|node|all-but-irq|node-but-irq|[1-9]\d{0,2})$/,
      expected: 'all, node, all-but-irq, node-but-irq or a number of CPUs',
    },
    on: [...settings('rps', { cpus: '$value' }), ...NO_IRQBALANCE],
    off: settings('rps', { cpus: 'off' }),
  },
  {
    name: 'tsc-clock',
    does: "Reads the time from the CPU's own counter.",
    why: "A hypervisor's clock can cost a system call for each reading.",
    risk: 'availability',
    caution: 'Time can jump on a machine that migrates between hosts.',
    on: settings('clock', { source: 'tsc' }),
    off: [],
  },
]);

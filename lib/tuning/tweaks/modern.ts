import { NAPI_DOCUMENTATION } from '../sources';
import { fromSource, settings, toggle } from './define';

/** What Linux has gained since 4.14. The engine asks the kernel for each, and never goes by its version. */
export const MODERN_TWEAKS = fromSource(NAPI_DOCUMENTATION, [
  {
    name: 'defer-irqs',
    does: 'Keeps interrupts off for two empty polls, with a 200 µs timer in their place. Linux 5.8.',
    why: 'A busy queue is polled again before the NIC interrupts.',
    risk: 'latency',
    caution: 'At light load a packet may wait for the timer.',
    on: settings('link', { napi_defer_hard_irqs: 2, gro_flush_timeout: 200_000 }),
    off: settings('link', { napi_defer_hard_irqs: 0, gro_flush_timeout: 0 }),
  },
  {
    name: 'io-uring',
    does: 'Runs the built-in server on io_uring in place of epoll. Linux 6.1.',
    why: 'One system call submits and collects the work of many connections.',
    risk: 'none',
    caution: "Docker's seccomp filter denies io_uring.",
    requires: ['no-seccomp'],
    source: 'The io_uring(7) manual page',
    ...toggle('server', 'engine', 'io_uring', 'epoll'),
  },
  {
    name: 'epoll-busy-poll',
    does: "Has each of the built-in server's workers poll its queue for 64 µs, in preference to interrupts. Linux 6.9.",
    why: 'Only the server polls, and the kernel leaves the queue to it.',
    risk: 'none',
    caution: 'It uses more CPU at light load.',
    conflicts: ['io-uring'],
    ...toggle('server', 'epoll-busy-poll', '64', '0'),
  },
  {
    name: 'irq-suspend',
    does: "Keeps a queue's interrupts off for up to 20 ms while its worker keeps finding packets. Linux 6.13.",
    why: 'Under load nothing interrupts the worker, and when idle it still sleeps.',
    risk: 'latency',
    caution: 'A stalled worker stalls its queue.',
    requires: ['defer-irqs', 'epoll-busy-poll'],
    ...toggle('napi', 'irq-suspend-timeout', '20000000', '0'),
  },
]);

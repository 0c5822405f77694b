import * as frames from './frames';
import { kernelFrames } from './frames';
import { memoise } from './memoise';
import { type Stack, totalSamples } from './stacks';

export const COST_LABELS = {
  application: 'Application',
  entry: 'Syscall entry and mitigations',
  audit: 'Audit and seccomp',
  netfilter: 'Netfilter',
  tcp: 'TCP/IP and sockets',
  qdisc: 'Qdisc and locks',
  taps: 'Packet taps',
  driver: 'Driver and interrupts',
  polling: 'Polling',
  other: 'Other kernel work',
  services: 'Other processes',
  client: 'Load generator',
} as const;

export type Cost = keyof typeof COST_LABELS;
export const COSTS = Object.keys(COST_LABELS) as Cost[];

/** All that runs beneath these frames is theirs, whatever it is called. */
const OWNERS: readonly (readonly [Cost, frames.FramePattern])[] = [
  ['netfilter', frames.NETFILTER],
  ['taps', frames.TAPS],
  ['audit', frames.AUDIT],
  ['audit', frames.SECCOMP],
  ['audit', frames.SYSCALL_TRACING],
  ['driver', frames.GRO],
];

/** The innermost of these takes the sample, so a helper such as `kfree` counts for its caller. */
const LAYERS: readonly (readonly [Cost, frames.FramePattern])[] = [
  ['qdisc', frames.QDISC],
  ['qdisc', frames.TRANSMIT],
  ['polling', frames.BUSY_POLL],
  ['polling', kernelFrames('ep_* do_epoll_* *sys_epoll_* tcp_poll sock_poll io_cqring_wait io_poll_*')],
  [
    'tcp',
    kernelFrames(`
      tcp_* __tcp_* ip_* __ip_* ip6_* ipv6_* inet_* inet6_* sock_* __sock_* bictcp_* cubictcp_* bbr_*
      *sys_sendto *sys_recvfrom *sys_sendmsg *sys_recvmsg`),
  ],
  ['driver', frames.INTERRUPT],
  [
    'driver',
    kernelFrames(`
      ena_* veth_* virtnet_* virtqueue_* vring_* ixgbe* mlx5* start_xmit dev_hard_start_xmit *netif_r*
      net_rx_action net_tx_action napi_* __napi_poll process_backlog *softirq* asm_sysvec_* validate_xmit_*
      netdev_*pick_tx`),
  ],
  [
    'other',
    kernelFrames(`
      schedule* __schedule try_to_wake_up vfs_* ksys_* *page_fault __x64_sys_* __arm64_sys_* __se_sys_*
      __do_sys_* sys_*`),
  ],
  [
    'entry',
    kernelFrames('entry_SYSCALL* do_syscall_64 x64_sys_call *exit_to_user_mode* el0*_svc* el0t_64_sync*'),
  ],
];

const costByFrame = (rules: typeof LAYERS): ((frame: string) => Cost | undefined) =>
  memoise((frame) => rules.find(([, pattern]) => pattern.test(frame))?.[0]);
const [ownerOf, layerOf] = [costByFrame(OWNERS), costByFrame(LAYERS)];

/** Every sample belongs to exactly one cost. */
export function costOf(stack: Stack): Cost {
  if (frames.isInUserSpace(stack)) return userCostOf(stack);
  if (frames.MITIGATIONS.test(stack.frames.at(-1) ?? '')) return 'entry';
  return innermost(frames.sinceDelivery(stack), ownerOf) ?? innermost(stack.frames, layerOf) ?? 'other';
}

function userCostOf(stack: Stack): Cost {
  if (frames.isClient(stack)) return 'client';
  return frames.isService(stack) ? 'services' : 'application';
}

function innermost(calls: readonly string[], costAt: (frame: string) => Cost | undefined): Cost | undefined {
  for (const frame of calls.toReversed()) {
    const cost = costAt(frame);
    if (cost) return cost;
    // What an interrupt does is not the doing of the code that it interrupted.
    if (frames.INTERRUPT.test(frame)) return undefined;
  }
  return undefined;
}

/** Each cost's share of the samples. The shares add up to 1. */
export function costShares(stacks: readonly Stack[]): Record<Cost, number> {
  const shares = Object.fromEntries(COSTS.map((cost) => [cost, 0])) as Record<Cost, number>;
  const total = totalSamples(stacks);
  for (const stack of stacks) shares[costOf(stack)] += stack.samples / total;
  return shares;
}

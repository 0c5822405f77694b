import { costOf } from './costs';
import * as frames from './frames';
import { type FramePattern, kernelFrames } from './frames';
import { type Stack, symbolOf, totalSamples } from './stacks';

/** The frames by which a tweak's work shows in a profile. */
export interface Marker {
  readonly label: string;
  readonly tweaks: readonly string[];
  /** The frame that makes this stack the marker's, if any. */
  readonly find: (stack: Stack) => string | undefined;
  /** The tweaks move this work, add it or only shorten it, so its share promises no gain. */
  readonly staysAnyway?: boolean;
  /** Its frames have other causes too, so it is advised only where one of these was sampled. */
  readonly confirmedBy?: FramePattern;
}

export interface MarkerShare {
  readonly share: number;
  readonly samples: number;
  /** What this kernel calls the marker's frames, the widest first. */
  readonly symbols: readonly string[];
}

type Find = Marker['find'];

const under =
  (pattern: FramePattern): Find =>
  (stack) =>
    stack.frames.find((frame) => pattern.test(frame));

const within =
  (pattern: FramePattern): Find =>
  (stack) =>
    frames.sinceDelivery(stack).find((frame) => pattern.test(frame));

const at =
  (pattern: FramePattern): Find =>
  (stack) =>
    pattern.test(stack.frames.at(-1) ?? '') ? stack.frames.at(-1) : undefined;

const when =
  (holds: (stack: Stack) => boolean, find: Find): Find =>
  (stack) => {
    const frame = find(stack);
    return frame !== undefined && holds(stack) ? frame : undefined;
  };

const isServer = (stack: Stack): boolean => !frames.isClient(stack) && !frames.isService(stack);
const isQueueing = (stack: Stack): boolean => costOf(stack) === 'qdisc';
const atSyscallEntry = at(kernelFrames('entry_SYSCALL_64'));
const underReceive = under(frames.RECEIVE);

export const MARKERS: readonly Marker[] = [
  {
    label: "the server's own code",
    tweaks: ['optimize', 'march-native'],
    find: when((stack) => costOf(stack) === 'application', at(/./)),
    staysAnyway: true,
  },
  {
    label: 'the file layer of read and write',
    tweaks: ['send-recv'],
    find: when(
      (stack) => isServer(stack) && costOf(stack) === 'other',
      under(kernelFrames('ksys_read ksys_write sys_read sys_write')),
    ),
  },
  {
    label: 'thread safety',
    tweaks: ['no-pthread'],
    find: when(isServer, at(/pthread_(en|dis)able_asynccancel|^__fget(_files)?_\[k\]$/)),
  },
  {
    label: 'mitigations',
    tweaks: ['no-spectre-v1', 'no-spectre-v2', 'no-pti', 'no-mds', 'no-mitigations'],
    find: (stack) => at(frames.MITIGATIONS)(stack) ?? atSyscallEntry(stack),
    confirmedBy: frames.MITIGATIONS,
  },
  { label: 'syscall auditing', tweaks: ['no-audit'], find: under(frames.AUDIT) },
  {
    label: 'the seccomp filter',
    tweaks: ['no-seccomp'],
    find: when(
      (stack) => under(frames.AUDIT)(stack) === undefined,
      (stack) => under(frames.SYSCALL_TRACING)(stack) ?? under(frames.SECCOMP)(stack),
    ),
    confirmedBy: frames.SECCOMP,
  },
  { label: 'netfilter', tweaks: ['no-iptables'], find: within(frames.NETFILTER) },
  {
    label: 'receiving',
    tweaks: ['irq-affinity', 'xps', 'reuseport-cbpf'],
    find: when(isServer, under(kernelFrames('*sys_recvfrom'))),
    staysAnyway: true,
  },
  {
    label: 'work done in interrupts',
    tweaks: ['adaptive-coalescing', 'busy-poll', 'static-coalescing'],
    find: under(frames.INTERRUPT),
    staysAnyway: true,
  },
  {
    label: 'taking interrupts',
    tweaks: ['adaptive-coalescing', 'busy-poll'],
    find: when((stack) => underReceive(stack) === undefined, under(frames.INTERRUPT)),
  },
  { label: 'busy polling', tweaks: ['busy-poll'], find: under(frames.BUSY_POLL), staysAnyway: true },
  { label: 'the packet tap', tweaks: ['no-dhcp-tap'], find: under(frames.TAPS) },
  {
    label: 'the qdisc and its lock',
    tweaks: ['noqueue'],
    find: when(isQueueing, (stack) => at(frames.LOCKS)(stack) ?? under(frames.QDISC)(stack)),
  },
  { label: 'GRO', tweaks: ['no-gro'], find: within(frames.GRO) },
  { label: 'congestion control', tweaks: ['reno'], find: under(kernelFrames('bictcp_* cubictcp_* bbr_*')) },
];

export function measureMarker(marker: Marker, stacks: readonly Stack[]): MarkerShare {
  const bySymbol = new Map<string, number>();
  let samples = 0;
  for (const stack of stacks) {
    const frame = marker.find(stack);
    if (frame === undefined) continue;
    bySymbol.set(symbolOf(frame), (bySymbol.get(symbolOf(frame)) ?? 0) + stack.samples);
    samples += stack.samples;
  }
  const symbols = [...bySymbol].sort((a, b) => b[1] - a[1]).map(([symbol]) => symbol);
  return { share: samples && samples / totalSamples(stacks), samples, symbols };
}

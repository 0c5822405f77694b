// The kernel's optional work, which only a profile shows.
import { advise, isServerWork, type Stack } from '../../profile';
import { type FindingId, type Limit, percent } from '../finding';

export interface Overhead {
  readonly id: FindingId;
  /** Of the CPU time of the server and of receiving packets. */
  readonly share: number;
  readonly tweak: string;
}

/** A smaller gain is below what a comparison would notice by default. */
const LEAST_SHARE = 0.02;

interface Remedy {
  readonly id: FindingId;
  readonly name: string;
  readonly fix: string;
  readonly wholeHost?: boolean;
}

/** By the tweak that removes the overhead. */
const REMEDIES: Readonly<Record<string, Remedy>> = {
  'no-mitigations': {
    id: 'mitigations',
    name: 'System call entry with its defences against CPU flaws',
    fix: 'Where only trusted code runs, boot with mitigations=off. Otherwise use a newer CPU, which needs fewer.',
    wholeHost: true,
  },
  'no-audit': {
    id: 'audit',
    name: 'System call auditing',
    fix: 'If no audit rule is needed, run `auditctl -a never,task`, then restart the server.',
    wholeHost: true,
  },
  'no-seccomp': {
    id: 'seccomp',
    name: 'The seccomp filter',
    fix: 'If the server is trusted, run it without one (in Docker, --security-opt seccomp=unconfined).',
  },
  'no-iptables': {
    id: 'netfilter',
    name: 'Netfilter',
    fix: "Shorten the firewall's rules, exempt this port with notrack, or use --network host in place of Docker's NAT.",
  },
  'adaptive-coalescing': {
    id: 'interrupts',
    name: "Taking the NIC's interrupts",
    fix: 'Let one interrupt serve many packets, with `ethtool -C INTERFACE adaptive-rx on`.',
    wholeHost: true,
  },
  'no-dhcp-tap': {
    id: 'packet-tap',
    name: 'Offering each packet to a packet socket',
    fix: 'Stop the program that holds it, such as dhclient or tcpdump; `ss -0 -p` names it.',
  },
  noqueue: {
    id: 'qdisc',
    name: 'The qdisc with its lock',
    fix: 'Send without a qdisc. First see whether the transmit ring would overflow, with `tunelab check-noqueue`.',
  },
  'no-gro': {
    id: 'gro',
    name: 'Generic receive offload',
    fix: 'If requests fit in one packet, turn it off with `ethtool -K INTERFACE gro off`.',
  },
  reno: {
    id: 'congestion-control',
    name: 'Congestion control',
    fix: 'On a short network without loss, set net.ipv4.tcp_congestion_control to reno.',
  },
};

/** Each that the profile holds, the largest first. */
export function overheadsIn(stacks: readonly Stack[], kernelArguments: string): Overhead[] {
  const isMitigated = !kernelArguments.split(/\s+/).includes('mitigations=off');
  const applies = (tweak: string): boolean =>
    tweak in REMEDIES && (isMitigated || tweak !== 'no-mitigations');
  return advise(stacks.filter(isServerWork), applies).map(({ share, tweaks: [tweak = ''] }) => ({
    id: REMEDIES[tweak]!.id,
    share,
    tweak,
  }));
}

export function overheadLimits(overheads: readonly Overhead[]): Limit[] {
  return overheads
    .filter(({ share }) => share >= LEAST_SHARE)
    .map(({ id, share, tweak }) => {
      const { name, fix, wholeHost } = REMEDIES[tweak]!;
      const mostGain = share / (1 - share);
      return {
        id,
        weight: share,
        summary: `${name} took ${percent(share)} of the server's CPU time. Without it, the same CPU could serve at most ${percent(mostGain)} more.`,
        evidence: { share, mostGain },
        fix,
        proof: { terms: [`-${tweak}`, `+${tweak}`], wholeHost },
      };
    });
}

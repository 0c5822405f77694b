import { EXTREME_ARTICLE, MILLION_ARTICLE, NAPI_DOCUMENTATION } from './sources';
import { didYouMean, matchName } from './suggest';
import { type Ladder, type PublishedFigures, type Stage, TuningError } from './types';

function figures(
  requestsPerSecond: number,
  ...[p50, p90, p99, tail]: [number, number, number, number]
): PublishedFigures {
  return { requestsPerSecond, latencyUs: { p50, p90, p99, 'p99.99': tail } };
}

export const EXTREME: Ladder = {
  name: 'extreme',
  summary: 'From 224k to 1.2M req/s on four vCPUs, in nine stages.',
  source: EXTREME_ARTICLE,
  publishedOn: 'libreactor on 4 vCPUs of an EC2 c5n, Amazon Linux 2, kernel 4.14',
  stages: [
    {
      name: 'baseline',
      tweaks: ['pin-workers', 'base-sysctls'],
      published: figures(224353.73, 1140, 1210, 1260, 1320),
    },
    {
      name: 'application',
      tweaks: ['all-cpus', 'optimize', 'march-native', 'send-recv', 'no-pthread'],
      published: figures(347087.15, 723, 880, 940, 1080),
    },
    {
      name: 'mitigations',
      tweaks: ['no-spectre-v1', 'no-spectre-v2', 'no-pti', 'no-mds', 'no-mitigations'],
      published: figures(446658.48, 562, 642, 693, 773),
    },
    {
      name: 'syscalls',
      tweaks: ['no-audit', 'no-seccomp'],
      published: figures(495005.93, 513, 565, 604, 696),
    },
    { name: 'iptables', tweaks: ['no-iptables'], published: figures(603112.18, 419, 479, 517, 575) },
    {
      name: 'locality',
      tweaks: ['irq-affinity', 'xps', 'reuseport-cbpf'],
      published: figures(834350.86, 301, 332, 361, 407),
    },
    {
      name: 'interrupts',
      tweaks: ['adaptive-coalescing', 'busy-poll'],
      published: figures(1066034.6, 233, 263, 292, 348),
    },
    { name: 'dhcp', tweaks: ['no-dhcp-tap'], published: figures(1127894.86, 218, 254, 285, 341) },
    { name: 'qdisc', tweaks: ['noqueue'], published: figures(1155162.15, 212, 246, 276, 338) },
    {
      name: 'final',
      tweaks: ['no-gro', 'reno', 'static-coalescing'],
      published: figures(1203164.22, 203, 236, 265, 317),
    },
  ],
};

function step(name: string, tweaks: string[], requestsPerSecond: number, clients = 1, interfaces = 1): Stage {
  return { name, tweaks, published: { requestsPerSecond }, topology: { clients, interfaces } };
}

const MILLION: Ladder = {
  name: 'million',
  summary: 'nginx from 95k to 1.36M req/s, by spreading the work of receiving.',
  source: MILLION_ARTICLE,
  publishedOn: 'nginx on the 32 vCPUs and two NUMA nodes of an EC2 c3.8xlarge, Ubuntu 12.04, kernel 3.13',
  server: 'nginx',
  connections: 1000,
  stages: [
    // The article's card had one queue until its driver was replaced.
    step('launched', ['queues=1'], 95_000),
    step('sr-iov', ['sr-iov'], 120_000),
    step('throttling', ['adaptive-coalescing'], 250_000),
    step('rps-all', ['rps=all'], 250_000),
    step('rps-node', ['rps=node'], 300_000),
    step('rps-all-but-irq', ['rps=all-but-irq'], 515_000),
    step('rps-node-but-irq', ['rps=node-but-irq'], 590_000),
    step('rps-7', ['rps=7'], 670_000),
    step('two-queues', ['queues=2'], 925_000),
    step('two-clients', [], 1_220_000, 2),
    step('two-interfaces', [], 1_364_000, 2, 2),
  ],
};

const MODERN: Ladder = {
  name: 'modern',
  summary: 'Stage 9, then what Linux has gained since.',
  source: NAPI_DOCUMENTATION,
  stages: [
    { name: 'tuned', tweaks: EXTREME.stages.flatMap((stage) => stage.tweaks) },
    { name: 'defer-irqs', tweaks: ['defer-irqs'] },
    { name: 'io-uring', tweaks: ['io-uring'] },
    // It conflicts with io-uring, so against stage 2 it would change two things.
    { name: 'epoll-busy-poll', tweaks: ['epoll-busy-poll'], buildsOn: 1 },
    { name: 'irq-suspend', tweaks: ['irq-suspend'] },
  ],
};

export const LADDERS: readonly Ladder[] = [EXTREME, MILLION, MODERN];

export function findLadder(name: string): Ladder {
  const names = LADDERS.map((ladder) => ladder.name);
  const match = matchName(name, names);
  const ladder = LADDERS.find((candidate) => candidate.name === match);
  if (ladder) return ladder;
  throw new TuningError(`There is no ladder "${name}". ${didYouMean(name, names)}`);
}

/** The tuning of a ladder's stage: `5` on the default ladder, `NAME:5` on another. */
export function stageTuning(ladder: Ladder, stage: number): string {
  return ladder === EXTREME ? String(stage) : `${ladder.name}:${stage}`;
}

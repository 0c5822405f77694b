import type { LabKind, LabProvider } from './lab';

export interface LabKindEntry {
  readonly summary: string;
  /** What reports call its figures. */
  readonly origin: string;
  /** A rough allowance for converging, restarting the server and fetching counters, in each trial. */
  readonly trialOverheadSeconds: number;
  /** Flags that only this kind reads: their spelling, and their help. */
  readonly flags: Readonly<Record<string, string>>;
  /** Those that shape a new lab. Only `deploy` and `doctor` list them in their help. */
  readonly deployFlags?: Readonly<Record<string, string>>;
  /** Loaded on demand, since some kinds bring large libraries. */
  readonly load: () => Promise<LabProvider>;
}

export const LAB_KINDS: Readonly<Record<LabKind, LabKindEntry>> = {
  local: {
    summary: 'network namespaces on this machine',
    origin: 'measured locally',
    trialOverheadSeconds: 0.5,
    flags: {
      '--clients <count>': 'client hosts (default: 1)',
      '--interfaces <count>': 'network interfaces of the server (default: 1)',
      '--server-cpus <list>': "the server's CPUs, such as 0-3 (default: the first half)",
      '--client-cpus <list>': "the clients' CPUs (default: the rest)",
    },
    load: async () => (await import('./local/provider')).localProvider,
  },
  vm: {
    summary: 'a QEMU guest on this machine',
    origin: 'measured in a VM',
    trialOverheadSeconds: 30,
    flags: {},
    deployFlags: {
      '--image <file>': 'your own x86-64 cloud image (default: Debian, built once)',
      '--guest-cpus <count>': "the guest's CPUs and queues (default: 2)",
      '--online': 'let the guest reach the internet',
      '--emulate': 'emulate the CPU instead of using KVM',
      '--ttl <time>': 'power off after this long (default: 8h)',
      '--tools <set>': 'built-in (default), or article for libreactor too',
      '--pins <list>': "build the article's tools from NAME=COMMIT or NAME=URL#COMMIT",
    },
    load: async () => (await import('./vm/provider')).vmProvider,
  },
  aws: {
    summary: 'EC2 instances, reached through SSM',
    origin: 'measured on AWS',
    trialOverheadSeconds: 10,
    flags: {
      '--region <code>': "such as us-east-2 (default: AWS_REGION, or the profile's)",
      '--aws-profile <name>': 'a profile of ~/.aws/config (default: AWS_PROFILE)',
    },
    deployFlags: { '-c, --context <key=value>': 'a context key, such as serverType=c8g.xlarge; repeatable' },
    load: async () => (await import('./aws/provider')).awsProvider,
  },
  ssh: {
    summary: 'Linux machines of your own',
    origin: 'measured on your hosts',
    trialOverheadSeconds: 3,
    flags: {
      '--server-host <list>': 'SSH destination of the server, or a comma-separated list to compare',
      '--client-hosts <list>':
        'SSH destinations of the clients, comma-separated (default: this machine, left untuned)',
      '--server-address <list>': "where clients reach the server (default: its default route's address)",
      '--ssh-config <file>': 'use this file in place of ~/.ssh/config',
      '--undo-after <seconds>':
        'revert a host that is unreachable for this long after a change (default: 120)',
    },
    load: async () => (await import('./ssh/provider')).sshProvider,
  },
};

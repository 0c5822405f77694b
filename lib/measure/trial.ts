import type { TweakStatus } from '../labs/engine/status';
import type { Topology } from '../tuning';
import type { Measurement } from './measurement';

/** How hard and how long to push. What to send belongs to the workload. */
export interface LoadShape {
  /** For all clients together, as is `rate`. */
  readonly connections: number;
  readonly durationSeconds: number;
  /** The workload's own warm-up wins where it is longer. */
  readonly warmupSeconds: number;
  /** On each client. Default: one for each of its CPUs. */
  readonly threads?: number;
  /** Requests a second, in an open loop. Default: a closed loop. */
  readonly rate?: number;
  /** Requests in flight on a connection. Default: 1. */
  readonly pipeline?: number;
  /** A new connection for each request. */
  readonly churn?: boolean;
  /** A path to ask for in place of the workload's requests, such as `/plaintext`. */
  readonly path?: string;
  /** How many of the lab's clients and interfaces to use. Default: all. */
  readonly topology?: Topology;
}

export interface TrialSpec {
  readonly tuning: string;
  /** A built-in or ready server's name, or the path of a workload file. */
  readonly server: string;
  /** Values for the workload's own settings. Default: those of its file. */
  readonly knobs?: Readonly<Record<string, string>>;
  readonly load: string;
  readonly shape: LoadShape;
  /** Runs under perf, on a build without inlining. Such a trial is never scored. */
  readonly profile?: boolean;
}

/** Shares of one CPU's time, from 0 to 1. `busy` is user, system and interrupt together. */
export interface CpuUse {
  readonly cpu: number;
  readonly busy: number;
  readonly user: number;
  readonly system: number;
  readonly interrupt: number;
  readonly steal: number;
}

export interface QueueUse {
  readonly interface: string;
  readonly queue: number;
  /** Null where the driver does not count them. */
  readonly receivedPacketsPerSecond: number | null;
  readonly sentPacketsPerSecond: number | null;
  /** By CPU number; empty for a queue without an interrupt. */
  readonly interruptsPerSecond: Readonly<Record<string, number>>;
}

export interface HostCounters {
  readonly cpus: readonly CpuUse[];
  /** The median, on the host's whole kernel. */
  readonly runnableTasks?: number;
  readonly contextSwitchesPerSecond: number;
  readonly interruptsPerSecond: number;
  /** Received and sent, by interface. */
  readonly packetsPerSecond: Readonly<Record<string, number>>;
  readonly queues: readonly QueueUse[];
  /** These four are totals over the trial, warm-up included. */
  readonly packets: number;
  readonly softnetDrops: number;
  readonly retransmits: number;
  readonly allowancesExceeded: Readonly<Record<string, number>>;
  /** What the SSM agent used over the trial, where one runs. */
  readonly agentCpuSeconds?: number;
}

export interface Finding {
  /** A stable name for the check, such as `client-bound`. */
  readonly check: string;
  readonly symptom: string;
  readonly cause: string;
  readonly advice: string;
}

/** A failure that is the arm's counts against it. One that is the lab's says nothing about it. */
export type Blame = 'arm' | 'lab';

/** Why a trial is invalid. */
export interface Problem extends Finding {
  /** Absent from results of the first release: read it with `blameOf`. */
  readonly blame?: Blame;
  /** The arm will fail in this way every time, as when a tweak cannot be applied. */
  readonly permanent?: boolean;
}

export type TrialMethod =
  | { readonly kind: 'turns'; readonly turns: number; readonly turnSeconds: number }
  /** `reason` completes "The arms could not take turns, because …". It is absent when an arm ran alone. */
  | { readonly kind: 'whole'; readonly reason?: string };

/** What a tuning did to the server, as read from the host. */
export interface ReadBack {
  /** A tweak that needs a reboot is `pending-reboot`. */
  readonly tweaks: readonly TweakStatus[];
  /** Equal for two tunings exactly when they change, or will change at the next boot, the same settings. */
  readonly settingsDigest: string;
  /** Why the tuning could not be applied, or the server did not start. */
  readonly problems: readonly Problem[];
}

export type Limiter = 'server-cpu' | 'client-cpu' | 'network-allowance' | 'round-trips' | 'offered-rate';

export interface TrialResult {
  readonly valid: boolean;
  readonly problems: readonly Problem[];
  /** Absent from results of the first release, which were all whole trials. */
  readonly method?: TrialMethod;
  readonly warnings: readonly Finding[];
  /** Of all clients together; null when no load could be sent. */
  readonly measurement: Measurement | null;
  readonly cpuUsPerRequest: {
    readonly server: number;
    readonly client: number;
    readonly total: number;
  } | null;
  readonly limiter: Limiter | null;
  /** The server's tweaks as read back, never as asked for. */
  readonly tweaks: readonly TweakStatus[];
  /** Equal for two trials exactly when the server's settings read back the same. */
  readonly settingsDigest: string;
  readonly bootId: string;
  /** By host name. */
  readonly counters: Readonly<Record<string, HostCounters>>;
  /** The share of connections served on the CPU that receives their packets; null when unknown. */
  readonly locality: number | null;
  readonly notices: readonly string[];
}

export interface TrialOutcome {
  readonly result: TrialResult;
  /** What to keep beside the journal, by file name: each host's archive, and `stacks.folded` if profiled. */
  readonly files: Readonly<Record<string, Buffer>>;
}

import type { TweakStatus } from '../labs/engine/status';
import type { HostCounters } from './counters/types';
import type { LoadShape } from './load-shape';
import type { Measurement } from './measurement';
import type { NetworkUse } from './network';
import type { Step } from './recording';
import type { RingLoad, RingReading } from './ring-reading';
import type { Pace, Schedule } from './schedule';
import type { WorkloadChoice } from '../workload/types';

export type { CpuUse, HostCounters, QueueUse } from './counters/types';
export type { LoadShape };

export interface TrialSpec extends WorkloadChoice {
  /** Which of the lab's kinds of server host, such as `c8g.xlarge`. Default: the first. */
  readonly machine?: string;
  /** The server host of that kind, which the runner picks for each round. Default: the first. */
  readonly host?: string;
  readonly tuning: string;
  readonly load: string;
  readonly shape: LoadShape;
  /** Runs under perf, with frame pointers. Such a trial is never scored. */
  readonly profile?: boolean;
  /** In the local lab, the server may use the clients' CPUs too. */
  readonly onAllCpus?: boolean;
  /** Also watches the server's transmit ring, under this load. */
  readonly ring?: RingLoad;
}

/** What a spec asks of the server's host. */
export type ServerSpec = Omit<TrialSpec, 'load' | 'shape'>;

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

export interface TrialMethod {
  /** Whether other arms took turns with it. */
  readonly kind: 'turns' | 'whole';
  /** Completes "The arms could not take turns, because …". Absent when an arm was meant to run alone. */
  readonly reason?: string;
  /** A large round is split, and only arms with the same `batch` took turns with each other. */
  readonly batch?: number;
  /** From 1, where the host alternated between the arms' tunings. Each pass gives an arm a trial. */
  readonly pass?: number;
  /** Absent from trials that failed to start, and from those that a release without warm-up detection made. */
  readonly schedule?: Schedule;
}

export interface Memory {
  /** Resident and not backed by a file, of the server and its services together. */
  readonly bytes: number;
  readonly growthBytesPerRequest: number;
  /** Their parts of `bytes`, by name. */
  readonly services?: Readonly<Record<string, number>>;
}

/** A table of PostgreSQL that may be a queue. */
export interface Backlog {
  readonly table: string;
  /** Inserted, less those that the busiest statement has updated or deleted. */
  readonly rows: number;
  /** Such a statement still changed rows after the load had ended. */
  readonly isWorkedOn: boolean;
}

/** The answers to requests that differ only in the value of one variable. */
export interface VariantAnswers {
  readonly route: string;
  readonly place: string;
  /** When they were sent at once, and then one by one: a digest of each value's body; null for an error. */
  readonly passes: readonly (readonly (string | null)[])[];
}

/** What one statement of a database did for each request to the server, over a whole start. */
export interface Statement {
  readonly service: string;
  /** Its text without any value, or the name of a Redis command. */
  readonly name: string;
  readonly calls: number;
  readonly rows: number;
  readonly buffers: number;
  readonly us: number;
}

/** Each function's CPU time for a request, in each of several equal parts of a profile. */
export type FunctionTimes = readonly { readonly frame: string; readonly us: readonly number[] }[];

/** What a tuning did to the server, as read from the host. */
export interface ReadBack {
  /** A tweak that needs a reboot is `pending-reboot`. */
  readonly tweaks: readonly TweakStatus[];
  /** Equal for two tunings exactly when they change, or will change at the next boot, the same settings. */
  readonly settingsDigest: string;
  /** Why the tuning could not be applied, or the server did not start. */
  readonly problems: readonly Problem[];
}

export type Limiter =
  'server-cpu' | 'client-cpu' | 'network-allowance' | 'network-rate' | 'round-trips' | 'offered-rate';

export interface TrialResult {
  readonly valid: boolean;
  readonly problems: readonly Problem[];
  /** Absent from results of the first release, which were all whole trials. */
  readonly method?: TrialMethod;
  readonly warnings: readonly Finding[];
  /** Of all clients together; null when no load could be sent. */
  readonly measurement: Measurement | null;
  readonly cpuUsPerRequest: {
    /** With its services. */
    readonly server: number;
    readonly client: number;
    readonly total: number;
    /** Their parts of `server`, by name. */
    readonly services?: Readonly<Record<string, number>>;
  } | null;
  /** How much of a CPU the arm used while others had the load. */
  readonly idleCpus?: number;
  readonly memory?: Memory;
  /** In a long start of a workload: the files that it wrote under the load, and kept. */
  readonly writtenFiles?: number;
  /** What those take on disk, with the files that its services wrote. */
  readonly writtenBytes?: number;
  /** In a long start of a JVM: what a full collection left at the end. */
  readonly liveHeapBytes?: number;
  /** In a long start with Redis: how many more keys and members it holds that never expire. */
  readonly addedItems?: number;
  readonly addedItemBytes?: number;
  /** In a long start with PostgreSQL: the tables that may be queues. */
  readonly backlogs?: readonly Backlog[];
  /** In an arm's first starts, where its requests vary. */
  readonly variantAnswers?: readonly VariantAnswers[];
  readonly ring?: RingReading & { readonly load: RingLoad };
  readonly network?: NetworkUse;
  readonly statements?: readonly Statement[];
  /**
   * Of a profiled trial. Under `code`, the user's function gets the time of the libraries and the kernel beneath it.
   * Under `tuning`, the kernel's functions keep theirs, on the client too.
   */
  readonly functions?: { readonly code: FunctionTimes; readonly tuning: FunctionTimes };
  /** All the load that this start had, from the first request on. */
  readonly series?: readonly Step[];
  /** What is now known of the arm, for the rounds that follow. */
  readonly pace?: Pace;
  readonly limiter: Limiter | null;
  /** The server's tweaks as read back, never as asked for. */
  readonly tweaks: readonly TweakStatus[];
  /** Equal for two trials exactly when the server's settings read back the same. */
  readonly settingsDigest: string;
  readonly bootId: string;
  /** The id of the server's container image, if it has one. */
  readonly image?: string;
  /** By host name. In the local lab, arms that take turns have them only in some rounds. */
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

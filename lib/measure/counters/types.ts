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

/** The CPU time of all processes with one name. */
export interface ProcessUse {
  readonly name: string;
  /** They listen on the server's port, or descend from a process that does. */
  readonly isServer: boolean;
  readonly count: number;
  readonly userSeconds: number;
  readonly systemSeconds: number;
}

/** One step of the counters over time. CPU shares are means over the host's CPUs. */
export interface CounterStep extends Omit<CpuUse, 'cpu' | 'busy'> {
  /** Of the step's end, from the first sample. */
  readonly seconds: number;
  readonly packetsPerSecond: number;
  readonly connectionsPerSecond: number;
  readonly retransmitsPerSecond: number;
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
  /** These are totals over the trial, warm-up included. */
  readonly packets: number;
  readonly softnetDrops: number;
  readonly retransmits: number;
  readonly listenOverflows?: number;
  readonly allowancesExceeded: Readonly<Record<string, number>>;
  /** What the SSM agent used over the trial, where one runs. */
  readonly agentCpuSeconds?: number;
  /** The busiest processes of a server's network namespace. */
  readonly processes?: readonly ProcessUse[];
  /** Only in a profiled trial. */
  readonly series?: readonly CounterStep[];
}

import type { CounterFiles, CpuUse } from '../counters';
import { cpuUse, parseSamples } from '../counters/samples';
import { parseSnapshot, type Snapshot } from '../counters/snapshot';
import { growth } from '../counters/text';

/** What `tunelab-steer --locality --json` prints. */
export interface Locality {
  readonly locality: number | null;
  readonly workers: readonly {
    readonly pid: number;
    readonly connections: number;
    readonly cpu?: number;
    readonly pinned?: boolean;
  }[];
}

/** All that the rules look at. */
export interface Observation {
  readonly before: Snapshot;
  readonly after: Snapshot;
  /** Those two and any between them, for readings that are levels rather than counts. */
  readonly snapshots: readonly Snapshot[];
  /** How long the server was under load between `before` and `after`. */
  readonly seconds: number;
  /** How much each of TCP's counters rose. */
  readonly tcp: (name: string) => number;
  /** Empty for an arm that took turns: the whole kernel's counters then belong to no one arm. */
  readonly cpus: readonly CpuUse[];
  readonly locality?: Locality;
}

export interface Circumstances {
  /** Default: all of the host's. */
  readonly cpus?: readonly number[];
  /** Default: all the time between the snapshots. */
  readonly seconds?: number;
  readonly locality?: Locality;
}

export function observe(files: CounterFiles, { cpus, seconds, locality }: Circumstances): Observation {
  const [before, after] = [parseSnapshot(files.before), parseSnapshot(files.after)];
  const samples = parseSamples(files.samples);
  const [first, last] = [samples[0], samples.at(-1)];
  const tcp = growth(before.tcp, after.tcp);
  return {
    before,
    after,
    snapshots: [before, ...(files.during ? [parseSnapshot(files.during)] : []), after],
    seconds: seconds ?? after.seconds - before.seconds,
    tcp: (name) => tcp.get(name) ?? 0,
    cpus:
      first && last && last.seconds > first.seconds
        ? cpuUse(cpus ?? [...last.ticks.keys()], first, last)
        : [],
    locality,
  };
}

/** NaN where the collector could not read it. */
export const sysctlOf = ({ after }: Observation, name: string): number => Number(after.sysctls.get(name));

export function largest<Item>(items: Iterable<Item>, sizeOf: (item: Item) => number): Item | undefined {
  return [...items].sort((a, b) => sizeOf(b) - sizeOf(a))[0];
}

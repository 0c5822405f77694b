// Reads what userdata/trial/cpu.sh prints.
import { sum } from '../../sum';
import type { CpuUse, HostCounters } from '../trial';

/** USER_HZ, which Linux fixes for user space. */
const TICKS_PER_SECOND = 100;
/** Where utime, stime, cutime and cstime stand in /proc/PID/stat, counted from the state. */
const TIME_FIELDS = [11, 15];

/** What some processes asked of their CPUs. */
export interface Demand {
  /** CPU seconds for each second of load. */
  readonly cpus: number;
  /** The most that one thread wanted of a CPU: 1 if it never slept. */
  readonly busiestThread: number;
}

interface Group {
  readonly threads: Map<string, { readonly ran: number; readonly waited: number }>;
  /** Of each process, with its threads and children that have ended. */
  readonly ticks: number[];
}

interface HostReading {
  readonly seconds: number;
  /** By CPU number: ticks in the order of /proc/stat's columns. */
  readonly ticks: ReadonlyMap<number, readonly number[]>;
  readonly contextSwitches: number;
  readonly interrupts: number;
}

function parseGroups(text: string): Map<string, Group> {
  const groups = new Map<string, Group>();
  for (const [, kind, name = '', id = '', rest = ''] of text.matchAll(
    /^(process|thread) (\S+) (\d+) (.*)$/gm,
  )) {
    const group: Group = groups.get(name) ?? { threads: new Map(), ticks: [] };
    const fields = rest.split(' ').map(Number);
    if (kind === 'process') group.ticks.push(sum(fields.slice(...TIME_FIELDS)));
    else group.threads.set(id, { ran: fields[0]! / 1e9, waited: fields[1]! / 1e9 });
    groups.set(name, group);
  }
  return groups;
}

function parseHostReadings(text: string): HostReading[] {
  return text
    .split(/^at /m)
    .slice(1)
    .map((block) => ({
      seconds: parseFloat(block),
      ticks: new Map(
        [...block.matchAll(/^cpu(\d+) (.*)$/gm)].map(([, cpu, ticks = '']) => [
          Number(cpu),
          ticks.split(' ').map(Number),
        ]),
      ),
      contextSwitches: Number(/^ctxt (\d+)/m.exec(block)?.[1] ?? 0),
      interrupts: Number(/^intr (\d+)/m.exec(block)?.[1] ?? 0),
    }));
}

export function secondsBetween(before: string, after: string): number {
  const [first, last] = parseHostReadings(before + after);
  return first && last ? last.seconds - first.seconds : 0;
}

/** By group, over `seconds` of load between two readings. Empty if either is missing. */
export function demandsBetween(before: string, after: string, seconds: number): Map<string, Demand> {
  const earlier = parseGroups(before);
  const groups = seconds > 0 ? [...parseGroups(after)].filter(([name]) => earlier.has(name)) : [];
  return new Map(groups.map(([name, now]) => [name, demandOf(earlier.get(name)!, now, seconds)]));
}

function demandOf(before: Group, after: Group, seconds: number): Demand {
  const threads = [...after.threads].map(([id, { ran, waited }]) => {
    const earlier = before.threads.get(id) ?? { ran: 0, waited: 0 };
    return { ran: ran - earlier.ran, waited: waited - earlier.waited };
  });
  // Threads are timed exactly, but one that ends takes its time along. Its process keeps it, in whole ticks.
  const exact = sum(threads.map(({ ran }) => ran));
  const coarse = (sum(after.ticks) - sum(before.ticks)) / TICKS_PER_SECOND;
  const rounding = (2 * after.ticks.length) / TICKS_PER_SECOND;
  // A thread that shares its CPU with a busy neighbour waits about as long as it runs. Longer waits come
  // from many short wake-ups, and do not show a need for more CPU.
  const wanted = threads.map(({ ran, waited }) => ran + Math.min(waited, ran));
  return {
    cpus: (coarse > exact + rounding ? coarse : exact) / seconds,
    busiestThread: Math.max(0, ...wanted) / seconds,
  };
}

/** A kernel that times interrupts apart leaves them out of a process's time. Others never count a hard one. */
export function timesInterruptsApart(reading: string): boolean {
  return [...(parseHostReadings(reading)[0]?.ticks.values() ?? [])].some((ticks) => ticks[5]! > 0);
}

type HostRates = Pick<HostCounters, 'cpus' | 'contextSwitchesPerSecond' | 'interruptsPerSecond'>;

/** What the whole host did between its first and second readings, its third and fourth, and so on. */
export function hostRates(readings: string, cpus: readonly number[]): HostRates {
  const all = parseHostReadings(readings);
  const total = (read: (reading: HostReading) => number): number =>
    sum(all.map((reading, index) => (index % 2 === 1 ? read(reading) - read(all[index - 1]!) : 0)));
  const seconds = total((reading) => reading.seconds);
  const useOf = (cpu: number): CpuUse => {
    const share = (...columns: number[]): number =>
      total(({ ticks }) => sum(columns.map((column) => ticks.get(cpu)?.[column] ?? 0))) /
      (seconds * TICKS_PER_SECOND);
    // A tickless kernel times idleness exactly but only samples the rest, so `busy` is what idleness leaves.
    const busy = Math.max(0, 1 - share(3, 4, 7));
    const scale = busy / (share(0, 1, 2, 5, 6) || 1);
    const round = (value: number): number => Number(Math.min(1, value).toFixed(4));
    return {
      cpu,
      busy: round(busy),
      user: round(share(0, 1) * scale),
      system: round(share(2) * scale),
      interrupt: round(share(5, 6) * scale),
      steal: round(share(7)),
    };
  };
  return {
    cpus: cpus.map(useOf),
    contextSwitchesPerSecond: Math.round(total((reading) => reading.contextSwitches) / seconds),
    interruptsPerSecond: Math.round(total((reading) => reading.interrupts) / seconds),
  };
}

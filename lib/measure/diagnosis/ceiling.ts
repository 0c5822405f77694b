import type { CpuUse, HostCounters, ProcessUse } from '../counters';
import { sumOf } from '../counters/text';
import { percent } from './finding';

/** The most that any tuning of the kernel could gain. */
export interface Ceiling {
  /** The share of the CPU time that is spent in user space. */
  readonly userShare: number;
  /** The rise in requests for each CPU second if all the rest went: 0.09 is 9%. Infinite without user time. */
  readonly mostGain: number;
}

/** The kernel splits CPU time by sampling, so a split of less is mostly chance. */
const LEAST_CPU_SECONDS = 0.2;

export function ceilingFrom(user: number, kernel: number): Ceiling | undefined {
  return user + kernel > 0 ? { userShare: user / (user + kernel), mostGain: kernel / user } : undefined;
}

export function ceilingOfProcesses(
  processes: readonly ProcessUse[],
  interruptSeconds = 0,
): Ceiling | undefined {
  const user = sumOf(processes.map(({ userSeconds }) => userSeconds));
  const system = sumOf(processes.map(({ systemSeconds }) => systemSeconds));
  return user + system < LEAST_CPU_SECONDS ? undefined : ceilingFrom(user, system + interruptSeconds);
}

export function ceilingOfCpus(cpus: readonly CpuUse[]): Ceiling | undefined {
  return ceilingFrom(
    sumOf(cpus.map(({ user }) => user)),
    sumOf(cpus.map(({ system, interrupt }) => system + interrupt)),
  );
}

/**
 * Of a trial's server with its services. Processes miss the interrupts of an idle CPU, and CPUs include
 * other programs, so the higher ceiling of the two is the safe one.
 */
export function ceilingOf(counters: HostCounters | undefined): Ceiling | undefined {
  return [ceilingOfProcesses(counters?.processes ?? []), ceilingOfCpus(counters?.cpus ?? [])]
    .filter((ceiling) => ceiling !== undefined)
    .sort((a, b) => a.userShare - b.userShare)[0];
}

export function describeCeiling({ userShare, mostGain }: Ceiling): string {
  return userShare >= 0.5
    ? `${percent(userShare)} of the CPU time is in user space, so no kernel tuning can gain more than ${percent(mostGain)}.`
    : `${percent(1 - userShare)} of the CPU time is in the kernel, so kernel tuning has room to help.`;
}

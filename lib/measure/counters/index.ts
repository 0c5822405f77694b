import { cpuSeconds, processUse } from './processes';
import { queueUse } from './queues';
import { cpuUse, parseSamples, type Sample, seriesOf } from './samples';
import { parseSnapshot, type Snapshot } from './snapshot';
import { growth, sumOf } from './text';
import type { HostCounters } from './types';

export { sumOf } from './text';
export type * from './types';

const SSM_AGENT = /^(amazon-ssm-agen|ssm-agent-worke|ssm-document-wo)/;
const MOST_PROCESSES = 8;

/** The texts of userdata/trial/counters.sh. */
export interface CounterFiles {
  readonly before: string;
  /** A snapshot from under load, which sees the connections that are gone by the end. */
  readonly during?: string;
  /** Empty for an arm that took turns: the whole kernel's counters then belong to no one arm. */
  readonly samples: string;
  readonly after: string;
}

type Rates = Pick<
  HostCounters,
  'cpus' | 'runnableTasks' | 'contextSwitchesPerSecond' | 'interruptsPerSecond' | 'softnetDrops' | 'series'
> & { readonly packetRates: ReadonlyMap<string, number> };

/**
 * Rates are between the first sample and the last. Without samples they are for the `seconds` of load
 * between the snapshots. Undefined when no load reached the host.
 */
export function readCounters(
  files: CounterFiles,
  cpus: readonly number[],
  seconds: number,
): HostCounters | undefined {
  const [before, after] = [parseSnapshot(files.before), parseSnapshot(files.after)];
  const measured = files.samples
    ? sampledRates(parseSamples(files.samples), cpus, after.softnetDrops - before.softnetDrops)
    : namespaceRates(before, after, seconds);
  if (!measured) return undefined;
  const { packetRates, ...hostRates } = measured;
  const ofLab = ([name]: readonly [string, number]): boolean => after.interfaces.has(name);
  const rates = [...packetRates].filter(ofLab);
  const packets = sumOf([...growth(before.packets, after.packets)].filter(ofLab).map(([, count]) => count));

  // Queues are read only before and after, so their counts are scaled as the packets' are.
  const toRate = packets > 0 ? sumOf(rates.map(([, rate]) => rate)) / packets : 0;
  const tcp = growth(before.tcp, after.tcp);
  const agents = processUse(before, after).filter(({ name }) => SSM_AGENT.test(name));
  const hasAgent = [...after.processes.values()].some(({ name }) => SSM_AGENT.test(name));
  const processes = processUse(files.during ? parseSnapshot(files.during) : before, after);
  return {
    ...hostRates,
    packetsPerSecond: Object.fromEntries(rates.map(([name, rate]) => [name, Math.round(rate)])),
    queues: [...after.interfaces].flatMap(([name, now]) =>
      queueUse(name, before.interfaces.get(name), now, toRate),
    ),
    packets,
    retransmits: tcp.get('RetransSegs') ?? 0,
    listenOverflows: tcp.get('ListenOverflows') ?? 0,
    allowancesExceeded: allowancesExceeded(before, after),
    ...(hasAgent && { agentCpuSeconds: sumOf(agents.map(cpuSeconds)) }),
    ...(after.servers.size > 0 && { processes: processes.slice(0, MOST_PROCESSES) }),
  };
}

function sampledRates(samples: Sample[], cpus: readonly number[], softnetDrops: number): Rates | undefined {
  const [first, last] = [samples[0], samples.at(-1)];
  if (!first || !last || last.seconds <= first.seconds) return undefined;
  const elapsed = last.seconds - first.seconds;
  const runnable = samples.map((sample) => sample.runnable).sort((a, b) => a - b);
  return {
    cpus: cpuUse(cpus, first, last),
    runnableTasks: runnable[(runnable.length - 1) >> 1],
    contextSwitchesPerSecond: Math.round((last.contextSwitches - first.contextSwitches) / elapsed),
    interruptsPerSecond: Math.round((last.interrupts - first.interrupts) / elapsed),
    softnetDrops,
    packetRates: growth(first.packets, last.packets, 1 / elapsed),
    ...(samples.length > 2 && { series: seriesOf(samples, cpus) }),
  };
}

function namespaceRates(before: Snapshot, after: Snapshot, seconds: number): Rates | undefined {
  if (after.packets.size === 0) return undefined;
  const packetRates = growth(before.packets, after.packets, 1 / seconds);
  return { cpus: [], contextSwitchesPerSecond: 0, interruptsPerSecond: 0, softnetDrops: 0, packetRates };
}

export function allowancesExceeded(before: Snapshot, after: Snapshot): Record<string, number> {
  const totals: Record<string, number> = {};
  for (const [name, { statistics }] of after.interfaces) {
    for (const [statistic, count] of growth(before.interfaces.get(name)?.statistics, statistics)) {
      if (statistic.endsWith('_allowance_exceeded')) totals[statistic] = (totals[statistic] ?? 0) + count;
    }
  }
  return totals;
}

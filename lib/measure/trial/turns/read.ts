import { sum } from '../../../sum';
import type { HostCounters } from '../../trial';
import type { Archive } from '../archive';
import { readLoad } from '../client-side';
import { ownLoad } from '../cpu-load';
import { demandsBetween, hostRates, secondsBetween, timesInterruptsApart } from '../cpu-time';
import type { Equipment } from '../equipment';
import type { ClientEvidence } from '../evidence';
import type { Findings } from '../outcome';
import { movesPackets, type Prepared, readServer } from '../server-side';

export interface TurnsArchives {
  readonly server: Archive;
  readonly conductor: Archive;
  /** The arm's folder in the conductor's archive. */
  readonly index: number;
}

export interface TurnsFindings extends Findings {
  readonly turns: number;
  readonly idleCpus?: number;
}

/** How many requests a generator had answered in each turn of a log, lead-in and all. */
const answersIn = (log: string): number[] =>
  [...log.matchAll(/^paused (\d+)/gm)].map(([, count]) => Number(count));

/** One arm's part of what a round in turns found. */
export function readTurns(
  { plan, status }: Prepared,
  { server: finished, conductor, index }: TurnsArchives,
  equipment: Equipment,
): TurnsFindings {
  const { lab } = plan.place;
  const isLocal = lab.identity.sharedKernel;
  const conducted = conductor.folder(index);
  const log = conducted.text('turns.txt');
  const reports = plan.clients.map(({ name }) => readLoad(name, conducted.folder(name), plan));

  // CPU time covers lead-ins too, so it is set against the time that all answers would take at the measured rate.
  const rate = sum(reports.map(({ measurement }) => measurement?.requestsPerSecond ?? 0));
  const secondsOf = (turns: string): number => (rate > 0 ? sum(answersIn(turns)) / rate : 0);
  const [measuredSeconds, loadedSeconds] = [secondsOf(log), secondsOf(conducted.text('warm-up.txt') + log)];
  const countersOf = (archive: Archive, cpus: readonly number[]): HostCounters | undefined =>
    loadedSeconds > 0 ? archive.counters(cpus, isLocal ? loadedSeconds : roundSeconds(conductor)) : undefined;

  const clientCpu = [
    conducted.text('client-cpu-before.txt'),
    conducted.text('client-cpu-after.txt'),
  ] as const;
  const clients = plan.clients.map((host, client): ClientEvidence => {
    const cpus = equipment.cpusOf(host);
    const rates = hostRates(log, cpus);
    const demands = demandsBetween(...clientCpu, measuredSeconds);
    const counters = countersOf(conductor, cpus);
    return {
      ...reports[client]!,
      counters: counters && { ...counters, ...rates },
      load: ownLoad({ demands, group: host.name, cpus: rates.cpus }, timesInterruptsApart(log)),
    };
  });

  // The conductor reads a server that shares its kernel. Any other reads itself, before and after the round.
  const archive = finished.topWith(conducted);
  const [before, after, idle] = ['before', 'after', 'idle'].map((when) => archive.text(`cpu-${when}.txt`));
  const cpus = equipment.cpusOf(lab.server);
  const rates = hostRates(isLocal ? log : before! + after!, cpus);
  const demands = demandsBetween(before!, after!, isLocal ? measuredSeconds : loadedSeconds);
  const counters = countersOf(archive, cpus);
  const interruptsApart = isLocal && (movesPackets(status) || timesInterruptsApart(log));
  return {
    server: {
      ...readServer({ plan, status }, archive),
      counters: counters && { ...counters, ...rates },
      load: ownLoad({ demands, group: 'server', cpus: rates.cpus }, interruptsApart),
    },
    clients,
    archives: { server: archive, ...(!isLocal && { client: conductor.topWith(conducted.folder('client')) }) },
    turns: answersIn(log).length / plan.clients.length,
    idleCpus: idle
      ? demandsBetween(after!, idle, secondsBetween(after!, idle)).get('server')?.cpus
      : undefined,
  };
}

/** Arms that share a host share its counters, which then cover the turns of all. */
function roundSeconds(conductor: Archive): number {
  const logs = Object.keys(conductor.files).filter((path) => /\/(warm-up|turns)\.txt$/.test(path));
  const elapsed = logs.flatMap((path) => [...conductor.text(path).matchAll(/^paused \d+ \d+ (\d+)/gm)]);
  return sum(elapsed.map(([, microseconds]) => Number(microseconds))) / 1e6;
}

// One arm's part of what the hosts found in a round.
import { mean } from '../../common/moments';
import { sum } from '../../common/sum';
import { readCounters } from '../counters';
import { parseSamples, type Sample, timesInterruptsApart } from '../counters/samples';
import { explainTrial } from '../diagnosis';
import { mergeMeasurements } from '../load-tools';
import { requestsOf } from '../load-tools/job';
import { readNetworkUse } from '../network';
import {
  answersIn,
  busyCpusIn,
  type GroupUse,
  loading,
  loadsOf,
  growthOf,
  rateOf,
  readingsIn,
  secondsIn,
  seriesOf,
  type Step,
  type Stretch,
  totalOf,
  useOf,
  withPurpose,
} from '../recording';
import type { Pace } from '../schedule';
import type { Memory, TrialMethod, TrialOutcome, TrialResult } from '../trial';
import type { Archive } from './archive';
import { readReport } from './client-side';
import type { Conducted } from './conduct';
import { type Demand, hostRates, ownLoad, wholeHostLoad } from './cpu-load';
import { readDetails } from './details';
import type { Equipment } from './equipment';
import type { ClientEvidence, Evidence, HostEvidence, ServerEvidence } from './evidence';
import { judgeFailedStart, judgeTrial } from './judge';
import { keepsPausing } from './later-starts';
import { movesPackets, type Prepared, readServer } from './server-side';

const SERVICE = 'service:';
/** A busy neighbour leaves a load tool at least this much of its CPU. */
const LEAST_CPU_LEFT = 0.25;

export interface Found extends Conducted {
  /** The arm's place in the round. */
  readonly index: number;
  readonly server: Archive;
  readonly pace?: Pace;
  readonly ring?: TrialResult['ring'];
}

export function failedStart({ status, archive }: Prepared, method: TrialMethod): TrialOutcome {
  return { result: { ...judgeFailedStart(status), method }, files: { 'server.tar.gz': archive.pack() } };
}

export function readTrial(
  arm: Prepared,
  found: Found,
  method: TrialMethod,
  equipment: Equipment,
): TrialOutcome {
  const { spec, place, workload, clients: hosts } = arm.plan;
  const { stretches, index } = found;
  const reader = new TrialReader(arm, found, equipment);
  const [server, clients] = [reader.server(), hosts.map((_, client) => reader.client(client))];
  const measurements = clients.flatMap(({ measurement }) => measurement ?? []);
  const requests = requestsOf({ workload, shape: spec.shape, url: '', threads: 1 });
  const series = seriesOf(stretches, index).filter(({ purpose }) => purpose !== 'single');
  const stallSeconds = Math.max(0, ...series.map(({ slowestUs }) => slowestUs / 1e6));
  const hasStalled =
    found.pace &&
    hosts.some((_, client) => {
      const timed = loadsOf(withPurpose(stretches, 'timed'), index, client);
      return answersIn(timed) > 0 && timed.every(({ inTime }) => inTime === 0);
    });
  const pace = hasStalled ? { ...found.pace!, stallSeconds } : found.pace;
  const evidence: Evidence = {
    shape: spec.shape,
    expect: workload.expect,
    onlyRequest: requests.length === 1 ? requests[0] : undefined,
    sharedKernel: place.lab.identity.sharedKernel,
    server,
    clients,
    measurement: measurements.length === clients.length ? mergeMeasurements(measurements) : null,
    cpuUsPerRequest: reader.cost(server, clients),
    network: readNetworkUse(found.clients.map((archive) => archive.folder(index).text('network.txt'))),
    isUnsteady: pace?.isUnsteady,
    hasStalled,
  };
  const details = readDetails(
    arm.plan,
    found.server,
    answersIn(loadsOf(stretches, index)),
    evidence.cpuUsPerRequest,
  );
  const result = {
    ...judgeTrial(evidence, [...equipment.notices, ...workload.notices, ...details.notices]),
    ...details.figures,
    method,
    idleCpus: rounded(reader.idleCpus()),
    memory: reader.memory(series),
    series: series.map((step) => ({
      ...step,
      seconds: rounded(step.seconds),
      cpuSeconds: rounded(step.cpuSeconds),
    })),
    pace,
    ring: found.ring,
  };
  if (!result.valid) place.applied = undefined;
  if (place.applied) place.applied.trials++;
  const files = {
    // The recording is of the whole round, so its first arm keeps it.
    'server.tar.gz': (index === stretches[0]?.arms[0]
      ? found.recorder.topWith(details.kept)
      : details.kept
    ).pack(),
    ...Object.fromEntries(
      hosts.map(({ name }, client) => [`${name}.tar.gz`, found.clients[client]!.folder(index).pack()]),
    ),
    ...(details.folded && { 'stacks.folded': details.folded }),
  };
  return { result, files };
}

const rounded = (seconds: number): number => Math.round(seconds * 1e6) / 1e6;

function servicesOf(
  use: ReadonlyMap<string, GroupUse>,
  figure: (group: GroupUse) => number,
): { services?: Record<string, number> } {
  const services = [...use].filter(([name]) => name.startsWith(SERVICE));
  const figures = services.map(([name, group]) => [name.slice(SERVICE.length), figure(group)]);
  return services.length > 0 ? { services: Object.fromEntries(figures) } : {};
}

class TrialReader {
  /** The slices in which the arm was timed. */
  private readonly turns: Stretch[];
  private readonly othersTurns: Stretch[];
  private readonly isAlone: boolean;
  /** What the counters before and after span. */
  private readonly loadedSeconds: number;

  constructor(
    private readonly arm: Prepared,
    private readonly found: Found,
    private readonly equipment: Equipment,
  ) {
    const { stretches, index } = found;
    const timed = withPurpose(stretches, 'timed');
    this.turns = loading(timed, index);
    this.othersTurns = timed.filter((stretch) => !this.turns.includes(stretch));
    this.isAlone = stretches.every(({ arms }) => arms.every((other) => other === index));
    this.loadedSeconds = secondsIn(
      arm.plan.place.lab.identity.sharedKernel ? loading(stretches, index) : stretches,
    );
  }

  server(): ServerEvidence {
    const { arm, turns } = this;
    const { index, server: archive, stretches } = this.found;
    const { lab } = arm.plan.place;
    const use = useOf(readingsIn(turns), index);
    const ended = [...useOf(readingsIn(stretches).slice(-1), index)].filter(
      ([, { processes }]) => processes === 0,
    );
    const read = { ...readServer(arm, archive), ended: ended.map(([name]) => name.replace(SERVICE, '')) };
    const demand = {
      cpus: totalOf(use, 'cpuSeconds') / secondsIn(turns),
      busiestThread:
        Math.max(0, ...[...use.values()].map(({ busiestSeconds }) => busiestSeconds)) / secondsIn(turns),
    };
    const readings = [...turns.slice(0, 1).map(({ before }) => before), ...readingsIn(turns)];
    const samples = arm.plan.spec.profile
      ? readings
      : readings.filter((_, at) => at % (readings.length - 1) === 0);
    const host = this.host(read.name, archive, {
      spans: turns.map(({ before, readings: own }) => [before.host, own.at(-1)!.host]),
      samples: samples.map(({ text }) => text).join(''),
      demand,
      cpus: this.equipment.cpusOf(lab.server),
      isShared: lab.identity.sharedKernel || !this.isAlone,
      interruptsApart: movesPackets(arm.status) || timesInterruptsApart(readings[0]?.text ?? ''),
      locality: read.locality,
    });
    return { ...read, ...host };
  }

  client(client: number): ClientEvidence {
    const { plan } = this.arm;
    const { index, clients, recorder } = this.found;
    const [host, archive] = [plan.clients[client]!, clients[client]!];
    const loads = loadsOf(this.turns, index, client);
    const own = archive.folder(index);
    const report = loads.at(-1)?.report ?? {
      status: own.text('load.status').trim(),
      stdout: own.text('load.out'),
      stderr: own.text('load.error'),
    };
    const cutShort = recorder.text('record.error').trim();
    if (cutShort) return { name: host.name, failure: cutShort };
    const { measurement, ...read } = readReport(host.name, report, plan);
    if (!measurement) return read;

    const blocks = archive.text('recording.txt').split(/^slice /m);
    const turns = [...blocks.keys()].filter((at) =>
      /^timed (.*)/.exec(blocks[at]!)?.[1]!.split(',').includes(`${index}`),
    );
    const sampleAt = (at: number): Sample => parseSamples(blocks[at]!)[0]!;
    const cpus = this.equipment.cpusOf(host);
    const used = sum(loads.map(({ cpuSeconds }) => cpuSeconds)) / secondsIn(this.turns) || 0;
    const evidence = this.host(host.name, archive, {
      spans: turns.map((at) => [sampleAt(at - 1), sampleAt(at)]),
      samples: turns.map((at) => blocks[at - 1]! + blocks[at]!).join(''),
      demand: { cpus: used, busiestThread: used / (measurement.threads ?? cpus.length) },
      cpus,
      isShared: plan.place.lab.identity.sharedKernel || (host.untuned ?? false),
      interruptsApart: timesInterruptsApart(blocks[0]!),
    });
    const { load } = evidence;
    const saturation =
      load && Math.min(1, load.saturation / Math.max(LEAST_CPU_LEFT, 1 - (load.others ?? 0)));
    const requestsPerSecond = rateOf(loads);
    const routes = measurement.routes?.map((route) => ({
      ...route,
      requestsPerSecond: (requestsPerSecond * route.requests) / measurement.requests || 0,
    }));
    return {
      ...read,
      ...evidence,
      load: load && { ...load, saturation: saturation! },
      measurement: { ...measurement, requestsPerSecond, ...(routes && { routes }) },
    };
  }

  private host(
    name: string,
    archive: Archive,
    seen: Pick<ServerEvidence, 'locality'> & {
      spans: [Sample, Sample][];
      samples: string;
      demand: Demand;
      cpus: readonly number[];
      isShared: boolean;
      interruptsApart: boolean;
    },
  ): HostEvidence {
    const { cpus, locality } = seen;
    const rates = hostRates(seen.spans, cpus);
    if (rates.cpus.length === 0) return {};
    const load = seen.isShared
      ? ownLoad(seen.demand, rates.cpus, seen.interruptsApart)
      : wholeHostLoad(rates.cpus);
    const files = archive.counterFiles(this.isAlone ? seen.samples : '');
    const counters = files && readCounters(files, cpus, this.loadedSeconds);
    if (!counters) return { load };
    // Arms that share a host share its counters.
    const areOwn = this.isAlone || this.arm.plan.place.lab.identity.sharedKernel;
    const circumstances = {
      host: name,
      shape: this.arm.plan.spec.shape,
      cpus,
      seconds: this.loadedSeconds,
      locality,
    };
    return {
      load,
      counters: { ...counters, ...rates },
      limits: areOwn ? explainTrial(files, circumstances) : [],
    };
  }

  /** Side by side where the round had that. Otherwise from the arm's turns, and what it did between them. */
  cost(server: ServerEvidence, clients: readonly ClientEvidence[]): TrialResult['cpuUsPerRequest'] {
    const { index, stretches } = this.found;
    const together = withPurpose(stretches, 'cost');
    const loads = loadsOf(together.length > 0 ? together : this.turns, index);
    if (answersIn(loads) === 0 || !server.load || clients.some(({ load }) => !load)) return null;
    const each = (cpuSeconds: number): number => (cpuSeconds * 1e6) / answersIn(loads);
    const use = useOf(readingsIn(together.length > 0 ? together : withPurpose(stretches, 'timed')), index);
    const between = totalOf(useOf(readingsIn(this.othersTurns), index), 'cpuSeconds');
    const [own, client] = (
      together.length > 0
        ? [totalOf(use, 'cpuSeconds'), sum(loads.map(({ cpuSeconds }) => cpuSeconds))]
        : [
            server.load.cpus * secondsIn(this.turns) + between,
            sum(clients.map(({ load }) => load!.cpus)) * secondsIn(this.turns),
          ]
    ).map(each) as [number, number];
    return {
      server: own,
      client,
      total: own + client,
      ...servicesOf(use, ({ cpuSeconds }) => each(cpuSeconds)),
    };
  }

  memory(series: readonly Step[]): Memory | undefined {
    const use = useOf(readingsIn(this.found.stretches).slice(-1), this.found.index);
    const measured = series.filter(({ purpose }) => purpose !== 'warm-up');
    if (answersIn(measured) === 0) return undefined;
    return {
      bytes: totalOf(use, 'memoryBytes'),
      growthBytesPerRequest: growthOf('memoryBytes', measured) / answersIn(measured),
      ...servicesOf(use, ({ memoryBytes }) => memoryBytes),
    };
  }

  /** The least of its steps without load, so that a collection does not count. Their mean, where an arm keeps pausing. */
  idleCpus(): number {
    const { stretches, index, pace } = this.found;
    const shares = [...this.othersTurns, ...withPurpose(stretches, 'idle')].flatMap((stretch) =>
      busyCpusIn(stretch, index),
    );
    if (shares.length === 0) return 0;
    return keepsPausing(pace) ? mean(shares) : Math.min(...shares);
  }
}

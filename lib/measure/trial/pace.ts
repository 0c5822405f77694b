// What a warm-up shows of each arm.
import { median } from '../../common/median';
import { sum } from '../../common/sum';
import {
  answersIn,
  loading,
  loadsOf,
  readingsIn,
  secondsIn,
  seriesOf,
  type Step,
  type Stretch,
  totalOf,
  useOf,
} from '../recording';
import type { LoadShape, TrialOutcome } from '../trial';
import { highestRateOf, isPaced } from '../network';
import type { Pace } from '../schedule';
import { compilingSteps, warmupSteps } from '../warm-up';
import { hostRates } from './cpu-load';
import { busiest } from './evidence';

/** Of what an arm could have had. */
const CPU_BOUND_SHARE = 0.7;
/** Below this an open loop's queue is built up within a turn. */
const OPEN_LOOP_SHARE = 0.7;
/** A client's CPU time with an emulated network, over that of its load tool alone. */
const WITH_EMULATION = 3;
/** No two starts warm up equally fast. */
const WARM_UP_PADDING = 1.2;
const MOST_JIT_STRETCH = 3;

/** A JIT goes by work done. An arm that wants this share of a CPU is not judged before it has had so much of one. */
const STARVED = { wantedShare: 0.3, cpuSeconds: 1.5, mostSeconds: 20 };

/** Until an arm has been started. */
export const GUESSED_PACE: Pace = {
  warmupSeconds: 0,
  crowd: 1,
  startSeconds: 0.2,
  slowestSeconds: 0.003,
  requestsPerSecond: 10_000,
  isCpuBound: true,
};

export interface Cpus {
  readonly serverCpus: readonly number[];
  readonly clientCpus: number;
}

export interface Circumstances extends Cpus {
  readonly crowd: number;
  readonly startSeconds: number;
  readonly shape: LoadShape;
}

/** The seconds of load after which these series were all steady; null while they are not. */
export function warmupSecondsOf(series: readonly (readonly Step[])[]): number | null {
  const [costs, compiling] = [warmupSteps(series), compilingSteps(series)];
  return costs === null || compiling === null
    ? null
    : WARM_UP_PADDING * sum(series[0]!.slice(0, Math.max(costs, compiling)).map(({ seconds }) => seconds));
}

/** One start's JIT can take twice as long as another's, so a later warm-up waits for it, up to a limit. */
export function mustAwaitJit(steps: readonly Step[], plannedSeconds: number): boolean {
  const lasted = sum(steps.map(({ seconds }) => seconds));
  return compilingSteps([steps]) === null && lasted < MOST_JIT_STRETCH * plannedSeconds;
}

/** Whether other programs or arms have left it too little CPU time for a warm-up to show. */
export function isStarved(warmup: readonly Stretch[], arm: number): boolean {
  const own = loading(warmup, arm);
  const [seconds, use] = [secondsIn(own), useOf(readingsIn(own), arm)];
  return (
    seconds < STARVED.mostSeconds &&
    totalOf(use, 'cpuSeconds') < STARVED.cpuSeconds &&
    totalOf(use, 'busiestSeconds') > STARVED.wantedShare * seconds
  );
}

/** From the later half of the warm-up. */
export function paceOf(
  warmup: readonly Stretch[],
  arm: number,
  { crowd, serverCpus, clientCpus, startSeconds, shape }: Circumstances,
): Omit<Pace, 'warmupSeconds'> {
  const own = loading(warmup, arm);
  const late = own.slice(own.length >> 1);
  const [seconds, loads, use] = [secondsIn(late), loadsOf(late, arm), useOf(readingsIn(late), arm)];
  if (answersIn(loads) === 0) return { ...GUESSED_PACE, crowd };
  const host = hostRates(
    late.map(({ before, readings }) => [before.host, readings.at(-1)!.host]),
    serverCpus,
  );
  const serverShare = Math.max(
    totalOf(use, 'busiestSeconds') / seconds,
    // Among many processes none may be busy for long, while together they take their whole share of a full host.
    busiest(host.cpus) * Math.min(1, (2 * crowd * totalOf(use, 'cpuSeconds')) / seconds / serverCpus.length),
  );
  const clientShare = (crowd * sum(loads.map(({ cpuSeconds }) => cpuSeconds))) / seconds / clientCpus;
  const isCpuBound =
    !isPaced(shape) &&
    (shape.rate ? serverShare < OPEN_LOOP_SHARE : Math.max(serverShare, clientShare) > CPU_BOUND_SHARE);
  const mostCpuSeconds = Math.max(
    totalOf(use, 'cpuSeconds') / serverCpus.length,
    ((shape.network ? WITH_EMULATION : 1) * sum(loads.map(({ cpuSeconds }) => cpuSeconds))) / clientCpus,
  );
  const sharing = isCpuBound ? crowd : 1;
  // A slow request ends with its slice, so the slices are the samples.
  const slowest = late.map((stretch) =>
    Math.max(0, ...seriesOf([stretch], arm).map(({ slowestUs }) => slowestUs)),
  );
  const usual = seriesOf(late, arm).map(({ slowestUs }) => slowestUs);
  return {
    crowd,
    startSeconds,
    slowestSeconds: median(isCpuBound ? usual : slowest) / 1e6 / sharing,
    requestsPerSecond: (sharing * answersIn(loads)) / seconds,
    isCpuBound,
    ...(isPaced(shape) && { cpuShare: (highestRateOf(shape) * mostCpuSeconds) / answersIn(loads) }),
  };
}

/** A warm-up can only bound what a paced load asks of the CPUs. Later rounds go by the busiest arm that was timed. */
export function withMeasuredShare(
  outcomes: TrialOutcome[],
  { serverCpus, clientCpus }: Cpus,
): TrialOutcome[] {
  const shares = outcomes.flatMap(({ result: { measurement, cpuUsPerRequest: cost, network, method } }) => {
    if (!measurement || !cost || !method?.schedule) return [];
    const { turns, leadInSeconds, turnSeconds } = method.schedule;
    const emulation = (network?.cpuSeconds ?? 0) / turns / (leadInSeconds + turnSeconds);
    const cpusFor = (microseconds: number): number => (microseconds * measurement.requestsPerSecond) / 1e6;
    return [cpusFor(cost.server) / serverCpus.length, (cpusFor(cost.client) + emulation) / clientCpus];
  });
  return outcomes.map((outcome) => {
    const { result } = outcome;
    if (!result.pace?.cpuShare || shares.length === 0) return outcome;
    return { ...outcome, result: { ...result, pace: { ...result.pace, cpuShare: Math.max(...shares) } } };
  });
}

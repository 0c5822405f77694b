// One round of arms that are alive together: their servers start, the schedule is conducted, and they finish.
import { settle } from '../../common/settle';
import { sum } from '../../common/sum';
import { BUILT_IN_SERVERS, hasManyKeys } from '../../workload';
import { timesInterruptsApart } from '../counters/samples';
import { findLoadTool } from '../load-tools';
import { answersIn, loading, loadsOf, seriesOf, type Stretch } from '../recording';
import {
  measuredSlices,
  type Pace,
  planProfile,
  planSchedule,
  type Schedule,
  secondsOf,
  type Setting,
  warmupSlices,
} from '../schedule';
import type { RoundOptions } from '../testbed';
import type { TrialMethod, TrialOutcome, TrialSpec } from '../trial';
import { ratioSteps, showsJit, warmupSteps } from '../warm-up';
import { tuneClients } from './client-side';
import { conduct, type Conducted, type Order, type Score } from './conduct';
import type { Equipment } from './equipment';
import { revisedPace } from './later-starts';
import { failedStart, readTrial } from './outcome';
import {
  type Cpus,
  GUESSED_PACE,
  isStarved,
  mustAwaitJit,
  paceOf,
  warmupSecondsOf,
  withMeasuredShare,
} from './pace';
import { hasBriefChecks, type TrialPlan } from './plan';
import { watchRing } from './ring';
import { finishServers, movesPackets, type Prepared, prepareServers } from './server-side';

/** For connecting, for the last answers and for the commands to travel. */
const SLACK_SECONDS = 120;
/** For each arm. One that is still changing then is measured as it is, and called unsteady. */
const WARM_UP_LIMIT_SECONDS = 45;
const WARM_UP_SLICE_SECONDS = 1;

export const isSteadyAtOnce = ({ server }: TrialSpec): boolean => BUILT_IN_SERVERS.includes(server);

export function scheduleFor(
  specs: readonly TrialSpec[],
  paces: readonly (Pace | undefined)[],
  setting: Setting,
): Schedule {
  const arms = specs.map((spec, index) => ({
    shape: spec.shape,
    pace: paces[index] ?? GUESSED_PACE,
    takesTurns: findLoadTool(spec.load).takesTurns ?? false,
    isSteadyAtOnce: isSteadyAtOnce(spec),
  }));
  return specs[0]?.profile ? planProfile(arms, setting) : planSchedule(arms, setting);
}

/** Two open loops on one CPU would overload it, and spoil each other's pacing. */
export const suitSideBySide = (specs: readonly TrialSpec[]): boolean =>
  specs.length > 1 && !specs.some(({ shape }) => shape.rate);

/** A pace from a larger crowd may hide that the arms did not compete. */
export function mustLearn(specs: readonly TrialSpec[], paces: readonly (Pace | undefined)[]): boolean {
  const isOneRun = specs.length === 1 && isSteadyAtOnce(specs[0]!);
  return (
    !isOneRun &&
    specs.some(
      (spec, index) => (paces[index]?.crowd ?? Infinity) > (isSteadyAtOnce(spec) ? 1000 : specs.length),
    )
  );
}

export class Round {
  private paces: (Pace | undefined)[];
  private arms = new Map<number, Prepared>();
  private isSideBySide = false;
  private startSeconds = 0;
  private schedule?: Schedule;

  constructor(
    private readonly plans: readonly TrialPlan[],
    private readonly equipment: Equipment,
    private readonly options: RoundOptions,
  ) {
    this.paces = plans.map((_, index) => options.paces?.[index]);
  }

  /** The trials in the order of the plans. */
  async run(method: TrialMethod): Promise<TrialOutcome[]> {
    const { plans, equipment } = this;
    const { signal } = this.options;
    const { lab } = plans[0]!.place;
    const profilesPython = plans.some(
      ({ spec, workload }) => spec.profile && workload.ownCode?.files.some((file) => file.endsWith('.py')),
    );
    const job = {
      takesTurns: plans.length > 1,
      isLong: Boolean(this.options.horizonSeconds),
      steer: await equipment.localityMeter(signal),
      pySpy: profilesPython ? await equipment.pySpy(signal) : undefined,
      signal,
    };
    const began = performance.now();
    const tuneAll = async (): Promise<void> => {
      for (const plan of plans) await tuneClients(plan, signal);
    };
    const [prepared] = await settle([prepareServers(plans, job), tuneAll()]);
    this.startSeconds = (performance.now() - began) / 1000 / plans.length;
    this.arms = new Map([...prepared.entries()].filter(([, { status }]) => status.state !== 'failed'));
    // Packets that are handled apart from every process belong to no one arm.
    this.isSideBySide =
      lab.identity.sharedKernel &&
      suitSideBySide(this.specs) &&
      !prepared.some(
        ({ status, archive }) => movesPackets(status) || timesInterruptsApart(archive.text('stat.txt')),
      );

    const score = this.arms.size > 0 ? this.score() : undefined;
    if (score) await lab.lease?.(score.lifetimeSeconds);
    const sendLoad = async (): Promise<Conducted | undefined> =>
      score && conduct(this.arms, score, equipment, signal);
    const [conducted, ring] =
      score && plans[0]!.spec.ring
        ? await watchRing(prepared[0]!, equipment, sendLoad, signal)
        : [await sendLoad()];
    const finished = await finishServers(plans, job);
    if (conducted) {
      const series = [...this.arms.keys()].map((arm) => seriesOf(conducted.stretches, arm));
      this.paces = this.paces.map((pace) => pace && revisedPace(pace, series, this.setting));
    }
    const outcomes = prepared.map((arm, index) => {
      if (!conducted || !this.arms.has(index)) return failedStart(arm, method);
      const found = { ...conducted, index, server: finished[index]!, pace: this.paces[index], ring };
      return readTrial(arm, found, { ...method, schedule: this.schedule }, equipment);
    });
    return withMeasuredShare(outcomes, this.cpusOf(plans[0]!));
  }

  private cpusOf({ place, clients }: TrialPlan): Cpus {
    return {
      serverCpus: this.equipment.cpusOf(place.lab.server),
      clientCpus: sum(clients.map((host) => this.equipment.cpusOf(host).length)),
    };
  }

  private get specs(): TrialSpec[] {
    return [...this.arms.values()].map(({ plan }) => ({
      ...plan.spec,
      shape: { ...plan.spec.shape, warmupSeconds: plan.warmupSeconds },
    }));
  }

  private get ownPaces(): (Pace | undefined)[] {
    return [...this.arms.keys()].map((arm) => this.paces[arm]);
  }

  private get setting(): Setting {
    return { ...this.options, isSideBySide: this.isSideBySide };
  }

  private plan(): Schedule {
    return (this.schedule = scheduleFor(this.specs, this.ownPaces, this.setting));
  }

  private score(): Score {
    const arms = [...this.arms.keys()];
    const schedule = this.plan();
    const isLearning = mustLearn(this.specs, this.ownPaces);
    const warmup = warmupSlices(
      arms,
      isLearning ? WARM_UP_SLICE_SECONDS : schedule.warmupSeconds,
      this.isSideBySide,
    );
    const jits = arms.filter((arm) => this.paces[arm]?.hasJit);
    const isOpen = isLearning || (jits.length > 0 && warmup.length > 0);
    const further = isOpen ? warmupSlices(arms, WARM_UP_SLICE_SECONDS, this.isSideBySide) : [];
    const lengths = [...warmup, ...further, ...measuredSlices(schedule, arms, this.options.seed)];
    const patience = isOpen ? 4 * WARM_UP_LIMIT_SECONDS * arms.length : 0;
    const lifetimeSeconds = Math.ceil(4 * secondsOf(schedule, arms.length) + patience + SLACK_SECONDS);
    const observed = [...this.arms].filter(
      ([, { plan }]) => arms.length === 1 || !hasBriefChecks(plan.place),
    );
    const observing = (loaded: readonly number[]): Order[] =>
      observed.filter(([arm]) => loaded.includes(arm)).map(([arm]) => `hook ${arm} observe`);
    const opening =
      warmup.length > 0 ? warmup.flatMap((slice) => [...observing(slice.arms), slice]) : observing(arms);
    if (!isOpen) return { orders: [...opening, ...this.measuring()], lengths, lifetimeSeconds };
    const isWarm = (soFar: readonly Stretch[]): boolean =>
      isLearning
        ? this.learn(soFar)
        : !jits.some((arm) => mustAwaitJit(seriesOf(soFar, arm), schedule.warmupSeconds));
    const rest = (soFar: readonly Stretch[]): Order[] | undefined =>
      isWarm(soFar) ? this.measuring() : undefined;
    return { orders: opening, open: { slices: further, rest }, lengths, lifetimeSeconds };
  }

  private measuring(): Order[] {
    const slices = measuredSlices(this.plan(), [...this.arms.keys()], this.options.seed);
    const profiled = this.specs[0]!.profile && (this.isSideBySide ? 'cost' : 'timed');
    return slices.flatMap((slice) => {
      const { purpose, arms, leadInSeconds, seconds } = slice;
      if (purpose !== profiled) return slice;
      const hooks = (wait: number, length: number): Order[] =>
        arms.map((arm) => `hook ${arm} profile ${wait} ${length} ${arms.length}`);
      // On a busy host perf takes seconds to start. A tool that runs afresh for each slice must be there first.
      return this.specs.every(({ load }) => findLoadTool(load).takesTurns)
        ? [...hooks(0, leadInSeconds + seconds), 'await', slice]
        : [...hooks(leadInSeconds, seconds), slice];
    });
  }

  /** False while the warm-up must go on. */
  private learn(warmup: readonly Stretch[]): boolean {
    const arms = [...this.arms.keys()];
    const crowd = this.isSideBySide ? arms.length : 1;
    const seconds = Math.min(...arms.map((arm) => sum(loading(warmup, arm).map((slice) => slice.seconds))));
    if (seconds === 0 || seconds < Math.max(...this.specs.map(({ shape }) => shape.warmupSeconds)))
      return false;
    // An arm that has failed would keep the others waiting.
    const warming = arms.filter(
      (arm) =>
        !isSteadyAtOnce(this.plans[arm]!.spec) && answersIn(loadsOf(loading(warmup, arm).slice(-3), arm)) > 0,
    );
    if (warming.some((arm) => isStarved(warmup, arm))) return false;
    const series = warming.map((arm) => seriesOf(warmup, arm));
    const needed = series.length > 0 ? warmupSecondsOf(series) : 0;
    const lasted = sum(seriesOf(warmup, warming[0] ?? arms[0]!).map((step) => step.seconds));
    if (needed === null && lasted < WARM_UP_LIMIT_SECONDS * crowd) return false;
    const mayBeDrift = needed && !series.some(showsJit) && ratioSteps(series) === 0;
    for (const [arm, { plan }] of this.arms) {
      const circumstances = {
        crowd,
        ...this.cpusOf(plan),
        startSeconds: this.startSeconds,
        shape: plan.spec.shape,
      };
      // A large program's JIT may never quite rest, long after it has stopped mattering.
      const unsteady = needed === null && warmupSteps(series) === null && { isUnsteady: true };
      const hasJit = needed !== null && showsJit(seriesOf(warmup, arm));
      this.paces[arm] = {
        ...this.paces[arm],
        ...paceOf(warmup, arm, circumstances),
        warmupSeconds: needed ?? lasted,
        ...unsteady,
        ...(hasJit && { hasJit }),
        openings: mayBeDrift ? [] : undefined,
        ...(hasManyKeys(plan.workload.requests) && { hasManyKeys: true }),
      };
    }
    return true;
  }
}

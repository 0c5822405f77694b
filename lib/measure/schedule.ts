// Which arms of a round are loaded when, and for how long.
import { shuffled } from '../common/shuffled';
import { sum } from '../common/sum';
import type { LoadShape } from './load-shape';
import { isPaced } from './network';
import { inParts, type Purpose, type Slice } from './recording';

/** A turn begins with a burst and ends with a drain, which must be a small part of it. */
const SHORT_TURN = { leastSeconds: 0.04, latencies: 12, openLoopLatencies: 50, mostSeconds: 0.5 };
/** The lead-in outlasts the slowest request, and what a rate limiter saved up while the arm waited. */
const LONG_TURN = { leadInSeconds: 1, leadInLatencies: 1.5, leastSeconds: 1, latencies: 3, stalls: 1.5 };
/** A period that was measured as 4.999 s must not make six of them seven. */
const PERIOD_SLACK = 0.98;
const HORIZON_SHARES = { leadIn: 0.1, turn: 0.1, longestPeriod: 0.4 };
/**
 * Starts are the samples, so more of them beat longer ones until measuring takes a good part of what a start
 * costs. For a slow start the best length grows with its square root (Kalibera and Jones, "Rigorous benchmarking
 * in reasonable time").
 */
const MEASURING = {
  shareOfStart: 0.7,
  slowStartSeconds: 2,
  leastSeconds: 0.35,
  requests: 300,
  openLoopRequests: 2000,
};
/** Of the measuring time, for the figure that the verdict is not on, and for single requests. */
const LESSER_SHARE = 0.3;
const SINGLE_TURNS = 3;
/** Longer than a collection, or than most work that the last requests left behind. */
const IDLE_SECONDS = 2;
/** Paced arms are timed together while they can ask for no more than this share of either side's CPUs. */
export const ABREAST_CPU_SHARE = 0.5;
/** In a few thousand samples, a function that takes a twentieth of the time is known to within a tenth. */
const PROFILE_SECONDS = { each: 1.2, together: 6, alone: 3, checking: 0.1 };

/** What an arm's first start showed. */
export interface Pace {
  /** Until every arm of that round was steady. */
  readonly warmupSeconds: number;
  /** The same by the first long start. A change in the machine's speed can inflate it, so only long starts get it. */
  readonly longWarmupSeconds?: number;
  /** The latest long start ended before the warm-up did. `warmupSeconds` is then a guess at what the next needs. */
  readonly endedCold?: boolean;
  /** While the warm-up may be owed to a change in the machine's speed: how much dearer each start opened, as a log ratio. */
  readonly openings?: readonly number[];
  /** In how many starts an arm has paused while the others went on, and about how often it does. */
  readonly pauses?: { readonly starts: number; readonly everySeconds: number };
  /** A long start had several, or a one-off cost, which short ones would all catch or all miss. */
  readonly needsLongStarts?: boolean;
  /** How many arms then shared the CPUs. */
  readonly crowd: number;
  /** It was still changing when the warm-up reached its limit. */
  readonly isUnsteady?: boolean;
  /** It has a JIT, which came to rest in the warm-up. */
  readonly hasJit?: boolean;
  /** Its requests recur among so many that a cache of them may fill too slowly for a short start to show. */
  readonly hasManyKeys?: boolean;
  readonly startSeconds: number;
  /** As it would be alone, like the rate. */
  readonly slowestSeconds: number;
  readonly requestsPerSecond: number;
  /** The longest wait of a start in which a stall took a whole turn. */
  readonly stallSeconds?: number;
  /** CPU time, its own or its load's, is what holds it back. Nothing then builds up while it waits. */
  readonly isCpuBound: boolean;
  /** Under a paced load, the most that it can ask of either side's CPUs. */
  readonly cpuShare?: number;
  /** Completes "The arms could not take turns, because …". */
  readonly aloneBecause?: string;
}

export interface ScheduleOptions {
  /** The user gave no duration, so it follows from what a start costs. */
  readonly autoDuration?: boolean;
  /** Which figures the verdict is on. Default: `timed`. */
  readonly focus?: 'cost' | 'timed';
  /** Keeps every arm under unbroken load for this long. Default: no longer than the figures need. */
  readonly horizonSeconds?: number;
  /** That load goes on for this much longer. */
  readonly longerBySeconds?: number;
  /** Only its costs are in question, so side by side it needs no long turn. */
  readonly watchesCostOnly?: boolean;
}

export interface ScheduledArm {
  readonly shape: LoadShape;
  readonly pace: Pace;
  /** Its load tool can pause. Any other runs afresh for each slice, and its latencies cannot be joined. */
  readonly takesTurns: boolean;
  /** It is known to need no warm-up. */
  readonly isSteadyAtOnce: boolean;
}

export interface Schedule {
  /** Side by side if any of the round is, and otherwise for each arm. */
  readonly warmupSeconds: number;
  readonly sideBySideSeconds: number;
  /** Each arm's time alone. */
  readonly turns: number;
  /** How many arms take a turn together. Default: 1. */
  readonly abreast?: number;
  readonly leadInSeconds: number;
  readonly turnSeconds: number;
  /** Each arm's time with one request in flight. */
  readonly singleSeconds: number;
  readonly horizonSeconds?: number;
  /** At the end, for an arm that is alone, and so never waits for another's turn. */
  readonly idleSeconds?: number;
}

export interface Setting extends ScheduleOptions {
  /** The lab can tell the CPU time of arms apart when they are loaded at once. */
  readonly isSideBySide: boolean;
}

const most = (arms: readonly ScheduledArm[], valueOf: (arm: ScheduledArm) => number): number =>
  Math.max(...arms.map(valueOf));

const measuringAfter = (startSeconds: number): number =>
  MEASURING.shareOfStart * Math.min(startSeconds, Math.sqrt(MEASURING.slowStartSeconds * startSeconds));

/** Every arm gets what the slowest needs. */
export function planSchedule(arms: readonly ScheduledArm[], setting: Setting): Schedule {
  const { isSideBySide, focus = 'timed', horizonSeconds, autoDuration } = setting;
  const crowd = isSideBySide ? arms.length : 1;
  const arePaced = arms.every(({ shape }) => isPaced(shape));
  const abreast = Math.min(
    crowd,
    Math.floor(ABREAST_CPU_SHARE / most(arms, ({ pace }) => pace.cpuShare ?? 1)),
  );
  const takeTurns = arms.every(({ takesTurns }) => takesTurns);
  const usable = (seconds: number): number =>
    takeTurns ? Math.round(seconds * 1000) / 1000 : Math.ceil(seconds);
  const asked = most(arms, ({ shape }) => shape.durationSeconds);
  const warmupSeconds = most(arms, ({ shape, pace }) =>
    Math.max(
      shape.warmupSeconds,
      Math.max(pace.warmupSeconds, (horizonSeconds && pace.longWarmupSeconds) ?? 0) *
        (pace.isCpuBound ? Math.max(1, crowd / pace.crowd) : 1),
    ),
  );
  const enough = most(arms, ({ pace, shape }) =>
    Math.max(
      MEASURING.leastSeconds,
      measuringAfter(pace.startSeconds + warmupSeconds / crowd),
      shape.thinkSeconds ?? 0,
      Math.min(
        asked,
        (shape.rate ? MEASURING.openLoopRequests : MEASURING.requests) / pace.requestsPerSecond,
      ),
    ),
  );
  const full = !autoDuration || !takeTurns ? asked : arms.length > 1 ? enough : Math.max(asked, enough);
  const timeFor = (purpose: Purpose): number =>
    (purpose === focus || !isSideBySide ? 1 : LESSER_SHARE) * full;
  const slowest = most(arms, ({ pace }) => pace.slowestSeconds);
  const watched = horizonSeconds && horizonSeconds + (setting.longerBySeconds ?? 0);
  const sideBySide =
    watched ??
    Math.max((arePaced ? 1 : crowd) * timeFor('cost'), takeTurns ? LONG_TURN.latencies * slowest : 0);
  const timing = {
    ...setting,
    horizonSeconds: !isSideBySide ? watched : setting.watchesCostOnly ? undefined : horizonSeconds,
  };
  const turns = turnsOf(arms, autoDuration ? timeFor('timed') : asked, timing);
  const hasRoutes =
    takeTurns &&
    arms.length > 1 &&
    !arms.some(({ shape, isSteadyAtOnce }) => shape.rate ?? shape.network ?? isSteadyAtOnce);
  // One start alone, as in the article, has its warm-up within the same run of the tool.
  const isOneRun = arms.length === 1 && arms[0]!.isSteadyAtOnce;
  return {
    warmupSeconds: isOneRun ? 0 : usable(warmupSeconds),
    sideBySideSeconds: isSideBySide ? usable(sideBySide) : 0,
    turns: turns.turns,
    ...(abreast > 1 && { abreast }),
    leadInSeconds: usable(isOneRun ? warmupSeconds : turns.leadInSeconds),
    turnSeconds: usable(turns.turnSeconds),
    singleSeconds: hasRoutes ? usable((LESSER_SHARE * enough) / 2) : 0,
    ...(horizonSeconds && { horizonSeconds }),
    ...(horizonSeconds && arms[0]!.pace.aloneBecause && { idleSeconds: IDLE_SECONDS }),
  };
}

/** Each arm is sampled in one unbroken slice: side by side where the lab allows, and otherwise in one turn. */
export function planProfile(arms: readonly ScheduledArm[], setting: Setting): Schedule {
  const usual = {
    ...planSchedule(arms, { ...setting, horizonSeconds: undefined }),
    singleSeconds: 0,
    turns: 1,
  };
  const { each, together, alone, checking } = PROFILE_SECONDS;
  const asked = setting.autoDuration ? undefined : most(arms, ({ shape }) => shape.durationSeconds);
  if (!setting.isSideBySide) return { ...usual, turnSeconds: Math.ceil(asked ?? alone) };
  const slowest = most(arms, ({ pace }) => pace.slowestSeconds);
  const takeTurns = arms.every(({ takesTurns }) => takesTurns);
  return {
    ...usual,
    sideBySideSeconds: Math.ceil(asked ? arms.length * asked : Math.max(together, arms.length * each)),
    turnSeconds: Math.ceil(1000 * Math.max(takeTurns ? checking : 1, LONG_TURN.latencies * slowest)) / 1000,
  };
}

/** Short turns cancel the machine's drift, but are true only of an arm that gains nothing from a pause. */
function turnsOf(
  arms: readonly ScheduledArm[],
  seconds: number,
  { horizonSeconds, isSideBySide, autoDuration, focus }: Setting,
): Pick<Schedule, 'turns' | 'leadInSeconds' | 'turnSeconds'> {
  if (!arms.every(({ takesTurns }) => takesTurns))
    return { turns: 1, leadInSeconds: 0, turnSeconds: (!isSideBySide && horizonSeconds) || seconds };
  const slowest = most(arms, ({ pace }) => pace.slowestSeconds);
  const latencies = arms.some(({ shape }) => shape.rate)
    ? SHORT_TURN.openLoopLatencies
    : SHORT_TURN.latencies;
  const pastStalls = LONG_TURN.stalls * most(arms, ({ pace }) => pace.stallSeconds ?? 0);
  const short = Math.max(SHORT_TURN.leastSeconds, latencies * slowest, pastStalls);
  const mayPause = arms.length > 1 && arms.every(({ pace }) => pace.isCpuBound) && !horizonSeconds;
  if (mayPause && short <= SHORT_TURN.mostSeconds) {
    // A second turn, in reverse order, must not crowd out the figure that the verdict is on.
    const isLesser = isSideBySide && focus === 'cost' && seconds < short;
    const turns = Math.max(isLesser ? 1 : 2, Math.floor(seconds / short));
    return { turns, leadInSeconds: 0, turnSeconds: Math.max(short, seconds / turns) };
  }
  const outlasting = LONG_TURN.leadInLatencies * slowest;
  const least = Math.max(
    autoDuration ? Math.max(LONG_TURN.leastSeconds, LONG_TURN.latencies * slowest) : 0,
    pastStalls,
  );
  if (!horizonSeconds) {
    const wasWaiting = arms.length > 1 && arms.some(({ pace }) => !pace.isCpuBound);
    const leadInSeconds = Math.max(
      wasWaiting ? LONG_TURN.leadInSeconds : SHORT_TURN.leastSeconds,
      outlasting,
    );
    return { turns: 1, leadInSeconds, turnSeconds: Math.max(least, seconds) };
  }
  const { leadInSeconds, turnSeconds } = horizonTurn(horizonSeconds, isSideBySide);
  const [wanted, period] = [Math.max(least, turnSeconds), arms[0]!.pace.pauses?.everySeconds ?? Infinity];
  // Whole periods of a timer hold the same pauses, wherever they begin.
  const fitsPeriod = period <= HORIZON_SHARES.longestPeriod * horizonSeconds;
  return {
    turns: 1,
    leadInSeconds: Math.max(leadInSeconds, outlasting),
    turnSeconds: fitsPeriod ? Math.ceil((PERIOD_SLACK * wanted) / period) * period : wanted,
  };
}

/** After the horizon side by side, one long turn shows whether short turns told the truth. */
function horizonTurn(
  horizonSeconds: number,
  isSideBySide: boolean,
): Pick<Schedule, 'leadInSeconds' | 'turnSeconds'> {
  return {
    leadInSeconds: HORIZON_SHARES.leadIn * horizonSeconds,
    turnSeconds: (isSideBySide ? HORIZON_SHARES.turn : 1) * horizonSeconds,
  };
}

export function warmupSlices(arms: readonly number[], seconds: number, isSideBySide: boolean): Slice[] {
  const groups = isSideBySide ? [arms] : arms.map((arm) => [arm]);
  return seconds > 0
    ? groups.map((group) => ({ purpose: 'warm-up', arms: group, leadInSeconds: 0, seconds }))
    : [];
}

/** What follows the warm-up. Each pass over the arms is the one before in reverse, so that drift favours none. */
export function measuredSlices(schedule: Schedule, arms: readonly number[], seed: string): Slice[] {
  const { sideBySideSeconds, turns, leadInSeconds, turnSeconds, singleSeconds } = schedule;
  const passes = (count: number, slice: Omit<Slice, 'arms'>, abreast = 1): Slice[] =>
    Array.from({ length: slice.seconds > 0 ? count : 0 }, (_, pass) => {
      const order = shuffled(arms, `${seed}/${slice.purpose}/${pass >> 1}`);
      const groups = inParts(pass % 2 ? order.reverse() : order, Math.ceil(arms.length / abreast));
      return groups.map((group) => ({ ...slice, arms: group }));
    }).flat();
  return [
    ...(sideBySideSeconds > 0
      ? [{ purpose: 'cost', arms, leadInSeconds: 0, seconds: sideBySideSeconds } as const]
      : []),
    ...passes(turns, { purpose: 'timed', leadInSeconds, seconds: turnSeconds }, schedule.abreast),
    ...passes(SINGLE_TURNS, { purpose: 'single', leadInSeconds: 0, seconds: singleSeconds / SINGLE_TURNS }),
    ...passes(1, { purpose: 'idle', leadInSeconds: 0, seconds: schedule.idleSeconds ?? 0 }),
  ];
}

export function secondsOf(schedule: Schedule, arms: number): number {
  const { warmupSeconds, sideBySideSeconds, turns, leadInSeconds, turnSeconds, singleSeconds } = schedule;
  const warming = warmupSeconds * (sideBySideSeconds > 0 ? 1 : arms);
  const timed = Math.ceil(arms / (schedule.abreast ?? 1)) * turns * (leadInSeconds + turnSeconds);
  return sum([warming, sideBySideSeconds, timed, arms * (singleSeconds + (schedule.idleSeconds ?? 0))]);
}

/** About how much longer a round takes with a horizon than without. */
export function horizonExtraSeconds(horizonSeconds: number, arms: number, isSideBySide: boolean): number {
  const { leadInSeconds, turnSeconds } = horizonTurn(horizonSeconds, isSideBySide && arms > 1);
  return (isSideBySide && arms > 1 ? horizonSeconds : 0) + arms * (leadInSeconds + turnSeconds);
}

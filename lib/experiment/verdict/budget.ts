// What the clock and the count of rounds allow. Nothing here looks at which way the metric points.
import { sum } from '../../common/sum';
import { horizonExtraSeconds } from '../../measure/schedule';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import { hasCopies } from '../machines';
import type { Metric } from '../metrics';
import { EARLY_LOOK, LAST_LOOK, type Look, ONLY_LOOK, ratioOf } from '../statistics';
import { metricFor } from './choice-of-metric';
import { busyCpusEstimate, completeRounds, estimateOf } from './pairs';

/** The `rounds` of a phase that a budget ends. */
export const MOST_ROUNDS = 1000;
/** An interval takes two. */
const LEAST_ROUNDS = 2;
/** Each takes most of a minute. */
const MOST_LONG_ROUNDS = 8;
/** For a last look: where they are only needed for a size, or in a default gate, which may go on. */
const ENOUGH_LONG_ROUNDS = 3;
/** The usual time holds this many rounds, however slow they are. */
const USUAL_ROUNDS = 6;
/** While an interval is wider than this either way, the usual time is stretched. Its width says nothing of its middle. */
const IMPRECISE = { reach: 1.035, stretch: 3 };

/** The rounds of a phase so far, as far as the budget needs to know them. */
export interface Spending {
  readonly seconds: number;
  readonly shortRounds: number;
  readonly shortSeconds: number;
  /** Rounds that were watched for the horizon. */
  readonly longRounds: number;
  /** What one of those takes beyond a short one, with any warm-up that they have added. */
  readonly horizonSeconds: number;
  /** How many times a round pays for each second of continuous load: once side by side, or else for each arm. */
  readonly turnsOfLoad: number;
  /** Only those give the samples. */
  readonly isLong: boolean;
  /** How many more of them a verdict usually takes. */
  readonly longRoundsLeft: number;
  /** They are enough for a last look. */
  readonly hasEnoughLong: boolean;
  /** After that many short rounds in all. A forecast must not take the first rounds' wide interval for the last's. */
  readonly isImpreciseAfter: (shortRounds: number) => boolean;
}

export function spendingOf(phase: Phase, history: History): Spending {
  const rounds = history.rounds(phase.name);
  const short = rounds.flatMap(({ kind, elapsedSeconds }, index) =>
    kind === 'short' ? elapsedSeconds - (rounds[index - 1]?.elapsedSeconds ?? 0) : [],
  );
  const schedule = history.trials.at(-1)?.result.method?.schedule;
  const isSideBySide = schedule ? schedule.sideBySideSeconds > 0 : history.lab.sharedKernel;
  const isWide = (metric: Metric, growth: number, margin = Infinity): boolean =>
    phase.contrasts.some((contrast) => {
      const { standardError, degreesOfFreedom, ...estimate } = estimateOf(contrast, metric, history);
      const { ratio, high } = ratioOf({
        ...estimate,
        standardError: standardError / Math.sqrt(growth),
        degreesOfFreedom: (degreesOfFreedom + 1) * growth - 1,
      });
      return high !== null && high / ratio > Math.max(IMPRECISE.reach, 1 + margin);
    });
  const { margin, watch } = history.design;
  // CPU per request then says the same more exactly, so only a loss that it would hide is worth waiting for.
  const isCpuBound = phase.arms.every(({ id }) => history.scored(id).at(-1)?.result.limiter === 'server-cpu');
  const allowed = watch?.figures?.throughput ?? Infinity;
  const isRateImplied = (): boolean =>
    isSideBySide && phase.contrasts.every((contrast) => keepsCpusAsBusy(contrast, allowed, history));
  const rateMargin = allowed * (isCpuBound && isSideBySide ? 2 : 1);
  const longPaces = history.watched(phase.arms[0]!.id).map(({ result }) => result.pace);
  const cold = longPaces.filter((pace) => pace?.endedCold);
  const isSizing = cold.length > 0 || longPaces.some((pace) => pace?.needsLongStarts);
  const isLong = history.isLong(phase.name);
  const warm = history.scored(phase.arms[0]!.id).filter(({ result }) => !result.pace?.endedCold);
  const longRoundsLeft = isLong ? ENOUGH_LONG_ROUNDS - warm.length : 1;
  const longerWarmup = cold.at(-1)?.warmupSeconds ?? 0;
  const turnsOfLoad = isSideBySide ? 1 : phase.arms.length;
  return {
    seconds: history.secondsSpent(phase.name),
    shortRounds: short.length,
    shortSeconds: sum(short),
    longRounds: rounds.length - short.length,
    horizonSeconds: phase.horizonSeconds
      ? horizonExtraSeconds(phase.horizonSeconds, phase.arms.length, isSideBySide) +
        longerWarmup * turnsOfLoad
      : 0,
    turnsOfLoad,
    isLong,
    longRoundsLeft,
    hasEnoughLong: longRoundsLeft <= 0 && (isSizing || Boolean(watch?.lastMargin)),
    isImpreciseAfter(shortRounds) {
      const growth = shortRounds / short.length;
      return (
        isWide(metricFor(phase, history), growth, margin) ||
        (isWide('throughput', growth, rateMargin) && !isRateImplied())
      );
    },
  };
}

/** The noise in its rate then hides no loss that CPU per request would not show. */
function keepsCpusAsBusy(contrast: Contrast, margin: number, history: History): boolean {
  const { low } = ratioOf(busyCpusEstimate(completeRounds(contrast, (arm) => history.scored(arm))));
  return (low ?? 0) > 1 / (1 + margin);
}

/** `taken` includes a horizon, and a reserved round, that are still to come. */
function timesOf(
  { stopping, readBackSeconds = 0, reservesRound }: Phase,
  { seconds, shortRounds, shortSeconds, longRounds, horizonSeconds }: Spending,
): { round: number; taken: number; usual: number } {
  const round = shortSeconds / shortRounds;
  const toCome =
    (longRounds === 0 && horizonSeconds ? round + horizonSeconds : 0) + (reservesRound ? round : 0);
  return {
    round,
    taken: readBackSeconds + seconds + toCome,
    usual: Math.max(stopping?.usualSeconds ?? Infinity, USUAL_ROUNDS * round + horizonSeconds),
  };
}

/** Whether another round fits. `overtime` is a short one that may stretch the usual time, however narrow the interval. */
export function hasTimeFor(kind: 'short' | 'overtime' | 'long', phase: Phase, spent: Spending): boolean {
  const { stopping, rounds, readBackSeconds = 0 } = phase;
  const { seconds, shortRounds, longRounds, horizonSeconds } = spent;
  if (kind === 'long' ? longRounds >= Math.min(MOST_LONG_ROUNDS, Math.max(rounds, 3)) : shortRounds >= rounds)
    return false;
  const done = shortRounds + (kind === 'long' ? longRounds : 0);
  if (!stopping || done < (stopping.leastRounds ?? LEAST_ROUNDS)) return true;
  const { round, taken, usual } = timesOf(phase, spent);
  const total = round + (kind === 'long' ? readBackSeconds + seconds + horizonSeconds : taken);
  if (total > stopping.budgetSeconds) return false;
  return (
    kind === 'long' ||
    total <= usual ||
    (total <= IMPRECISE.stretch * usual && (kind === 'overtime' || spent.isImpreciseAfter(shortRounds)))
  );
}

/** By how much the next long round's continuous load could grow within the budget. */
export function spareLoadSeconds(phase: Phase, spent: Spending): number {
  const { stopping, readBackSeconds = 0 } = phase;
  const total = readBackSeconds + spent.seconds + timesOf(phase, spent).round + spent.horizonSeconds;
  return Math.floor(((stopping?.budgetSeconds ?? Infinity) - total) / spent.turnsOfLoad);
}

/** Null while the rounds that give the samples may go on. */
export function limitReached(phase: Phase, history: History): 'rounds' | 'budget' | null {
  if (history.isAtCeiling) return 'budget';
  const spent = spendingOf(phase, history);
  if (hasTimeFor(spent.isLong ? 'long' : 'short', phase, spent) && !spent.hasEnoughLong) return null;
  return spent.shortRounds >= phase.rounds ? 'rounds' : 'budget';
}

/** What these phases have taken of a budget that they share. */
export function secondsUsed(phases: readonly Phase[], history: History): number {
  return sum(phases.map(({ name, readBackSeconds = 0 }) => readBackSeconds + history.secondsSpent(name)));
}

/** Where each host is one sample, more rounds add no samples, and no interval is valid at every look. */
export function mayStopEarly({ stopping }: Phase, { lab }: History): boolean {
  return Boolean(stopping?.whenDecided) && !hasCopies(lab);
}

/** The look that keeps false alarms at 5%, given how the phase stops. */
export function lookAt(phase: Phase, history: History): Look {
  if (!mayStopEarly(phase, history)) return ONLY_LOOK;
  // Time that was bought after seeing a result is another chance of a false alarm.
  const last = { ...LAST_LOOK, alpha: LAST_LOOK.alpha / 2 ** (phase.stopping?.purchases ?? 0) };
  return limitReached(phase, history) ? last : { ...EARLY_LOOK, precision: phase.stopping?.precision };
}

/** A gate's overtime is bought for its metric, and has a last look after each round. */
export function lookAtMetric(phase: Phase, history: History): Look {
  const look = lookAt(phase, history);
  return !look.anytime && isInOvertime(phase, history) ? { ...look, alpha: look.alpha / 2 } : look;
}

/** Whether another short round would stretch it. */
export function isUsualTimeUp(phase: Phase, history: History): boolean {
  const { round, taken, usual } = timesOf(phase, spendingOf(phase, history));
  return round + taken > usual;
}

export function isInOvertime(phase: Phase, history: History): boolean {
  if (!history.design.watch?.lastMargin) return false;
  const { round, taken, usual } = timesOf(phase, spendingOf(phase, history));
  return taken > usual + round / 2;
}

// The first start learns how long a warm-up takes. Later ones correct it, and show an arm that pauses.
import { pausesOf } from '../pauses';
import { joinSteps, type Purpose, type Step } from '../recording';
import type { Pace, Setting } from '../schedule';
import {
  isStillWarming,
  ONE_OFF,
  openCold,
  openingOf,
  opensWithOneOffCost,
  ratioSteps,
  warmupSteps,
  WINDOWS,
} from '../warm-up';
import { warmupSecondsOf } from './pace';

/** After a long start that ended cold, the next warms up for this many times all its load. */
const COLD_STRETCH = 2;
/** A warm-up that has stood for this many starts is kept. */
const STARTS_TO_TRUST = 4;
/** In one long start. A busy machine makes one or two, and they are brief. */
const MANY_PAUSES = { count: 3, share: 0.04 };

type Series = readonly (readonly Step[])[];

const only = (series: Series, ...wanted: Purpose[]): Step[][] =>
  series.map((steps) => steps.filter(({ purpose }) => wanted.includes(purpose)));

const secondsOf = (series: Series, purpose: Purpose): number => joinSteps(only(series, purpose)[0]!).seconds;

/** `series` are those of all the round's arms. */
export function revisedPace(
  pace: Pace,
  series: Series,
  { horizonSeconds, longerBySeconds, isSideBySide }: Setting,
): Pace {
  const isLong = Boolean(horizonSeconds);
  const revise = longerBySeconds ? afterLongLook : isLong ? afterLongStart : afterShortStart;
  const revised = revise(pace, series, isSideBySide);
  const age = pace.startSeconds + secondsOf(series, 'warm-up');
  const found = pausesOf(only(series, 'cost'), age);
  if (!found || pace.needsLongStarts) return revised;
  const { count, share, everySeconds } = found;
  return {
    ...revised,
    pauses: { starts: (pace.pauses?.starts ?? 0) + 1, everySeconds },
    ...(isLong && count >= MANY_PAUSES.count && share >= MANY_PAUSES.share && { needsLongStarts: true }),
  };
}

export const keepsPausing = (pace?: Pace): boolean => Boolean(pace?.needsLongStarts && pace.pauses);

/** A machine that speeds up looks like a warm-up, but only in one start. */
function afterShortStart(pace: Pace, series: Series, areSideBySide: boolean): Pace {
  if (!pace.openings) return pace;
  const loaded = only(series, 'warm-up', areSideBySide ? 'cost' : 'timed');
  const openings = [...pace.openings, Math.max(...loaded.map(openingOf))];
  if (
    openings.length > 1 &&
    openings.every(Number.isFinite) &&
    !openCold(openings) &&
    warmupSteps(loaded) === 0
  )
    return { ...pace, warmupSeconds: 0, openings: undefined };
  return { ...pace, openings: openings.length < STARTS_TO_TRUST ? openings : undefined };
}

/**
 * A cost that rose and then levelled off is that of the rest of the server's life, so later long starts wait for it.
 * No budget has time to wait for one that fell to the end, so they wait for half of that.
 */
function afterLongLook(pace: Pace, series: Series, areSideBySide: boolean): Pace {
  const loaded = only(series, 'warm-up', 'cost');
  const steps = areSideBySide ? ratioSteps(loaded) : Infinity;
  const { length } = loaded[0]!;
  const waitingFor = (count: number): Pace => {
    const { seconds } = joinSteps(loaded[0]!.slice(0, count));
    return { ...pace, longWarmupSeconds: Math.max(pace.longWarmupSeconds ?? 0, seconds) };
  };
  if (steps <= length / 2) return steps > 0 ? waitingFor(steps + length / WINDOWS) : pace;
  return !pace.endedCold && isStillWarming(loaded, { areSideBySide, hadLongWarmup: false })
    ? { ...waitingFor(length / 2), needsLongStarts: true }
    : pace;
}

/** The arms may have gone on warming up after they had seemed steady, even to the end. */
function afterLongStart(pace: Pace, series: Series, areSideBySide: boolean): Pace {
  const watched = areSideBySide ? 'cost' : 'timed';
  const [warmed, lasted] = [secondsOf(series, 'warm-up'), secondsOf(series, watched)];
  // Once a long start has ended warm, what moves a later one is the machine.
  if (pace.longWarmupSeconds !== undefined) return pace;
  if (isStillWarming(only(series, watched), { areSideBySide, hadLongWarmup: warmed > lasted }))
    return { ...pace, warmupSeconds: COLD_STRETCH * (warmed + lasted), openings: undefined, endedCold: true };
  const longWarmupSeconds = warmupSecondsOf(only(series, 'warm-up', watched)) ?? 0;
  const warm = { ...pace, longWarmupSeconds, endedCold: undefined };
  if (!opensWithOneOffCost(only(series, 'cost'))) return warm;
  const pastIt = warmed + (2 * lasted) / ONE_OFF.parts;
  return { ...warm, longWarmupSeconds: Math.max(longWarmupSeconds, pastIt), needsLongStarts: true };
}

// The first start learns how long a warm-up takes. Later ones correct it.
import { joinSteps, type Purpose, type Step } from '../recording';
import type { Pace } from '../schedule';
import { isStillWarming, openCold, openingOf, warmupSteps } from '../warm-up';
import { warmupSecondsOf } from './pace';

/** After a long start that ended cold, the next warms up for this many times all its load. */
const COLD_STRETCH = 2;
/** A warm-up that has stood for this many starts is kept. */
const STARTS_TO_TRUST = 4;

type Series = readonly (readonly Step[])[];

const only = (series: Series, ...wanted: Purpose[]): Step[][] =>
  series.map((steps) => steps.filter(({ purpose }) => wanted.includes(purpose)));

/** A machine that speeds up looks like a warm-up, but only in one start. */
export function afterShortStart(series: Series, areSideBySide: boolean): (pace: Pace) => Pace {
  const loaded = only(series, 'warm-up', areSideBySide ? 'cost' : 'timed');
  return (pace) => {
    if (!pace.openings) return pace;
    const openings = [...pace.openings, Math.max(...loaded.map(openingOf))];
    if (
      openings.length > 1 &&
      openings.every(Number.isFinite) &&
      !openCold(openings) &&
      warmupSteps(loaded) === 0
    )
      return { ...pace, warmupSeconds: 0, openings: undefined };
    return { ...pace, openings: openings.length < STARTS_TO_TRUST ? openings : undefined };
  };
}

/** The arms may have gone on warming up after they had seemed steady, even to the end. */
export function afterLongStart(series: Series, areSideBySide: boolean): (pace: Pace) => Pace {
  const watched = areSideBySide ? 'cost' : 'timed';
  const secondsOf = (purpose: Purpose): number => joinSteps(only(series, purpose)[0]!).seconds;
  const [warmed, lasted] = [secondsOf('warm-up'), secondsOf(watched)];
  const isMoving = isStillWarming(only(series, watched), { areSideBySide, hadLongWarmup: warmed > lasted });
  const longWarmupSeconds = warmupSecondsOf(only(series, 'warm-up', watched)) ?? 0;
  // Once a long start has ended warm, what moves a later one is the machine.
  return (pace) =>
    isMoving && pace.longWarmupSeconds === undefined
      ? { ...pace, warmupSeconds: COLD_STRETCH * (warmed + lasted), openings: undefined, endedCold: true }
      : { longWarmupSeconds, ...pace, endedCold: undefined };
}

// Moments in which one arm all but stops answering, as for a timer, while the others go on.
import { median } from '../common/median';
import { joinSteps, type Step } from './recording';

/** A busy machine holds a process up for tens of milliseconds. With few answers, a step can be empty by chance. */
export const LEAST_STALL_US = 100_000;
const PAUSE = { shareOfRate: 0.5, leastAnswers: 20 };

export interface Pauses {
  readonly count: number;
  /** Of the time that they were looked for in. */
  readonly share: number;
  /** A timer starts with its server, so one pause is enough for a guess. */
  readonly everySeconds: number;
}

export function pausedSteps(steps: readonly Step[]): boolean[] {
  const rateOf = ({ answers, seconds }: Step): number => answers / seconds;
  const hasEnough = median(steps.map(({ answers }) => answers)) >= PAUSE.leastAnswers;
  const least = PAUSE.shareOfRate * median(steps.map(rateOf));
  // Where one route is always slow, all connections now and then wait for it by chance.
  const usualUs = steps.map(({ slowestUs }) => slowestUs).sort((a, b) => a - b)[steps.length >> 2] ?? 0;
  // The requests that were held up are answered in the pause's last step, or the one after.
  return steps.map((step, at) => {
    if (!(hasEnough && rateOf(step) < least)) return false;
    const end = steps.findIndex((later, index) => index >= at && rateOf(later) >= least);
    const held = steps.slice(at, end < 0 ? undefined : end + 1);
    return joinSteps(held).slowestUs > usualUs + LEAST_STALL_US;
  });
}

/** Those of the arm that paused longest. `ageSeconds` is how old the servers were at the first step. */
export function pausesOf(series: readonly (readonly Step[])[], ageSeconds: number): Pauses | undefined {
  const paused = series.map(pausedSteps);
  const found = paused.flatMap((own, arm): Pauses[] => {
    const steps = series[arm]!;
    const isOwn = (at: number): boolean => own[at]! && paused.some((other) => !other[at]);
    const starts = [...own.keys()].filter((at) => isOwn(at) && !own[at - 1]);
    const [first = 0, last = 0] = [0, -1].map((end) => joinSteps(steps.slice(0, starts.at(end))).seconds);
    const count = starts.length;
    const everySeconds = count > 1 ? (last - first) / (count - 1) : ageSeconds + first;
    return count > 0
      ? [{ count, share: [...own.keys()].filter(isOwn).length / own.length, everySeconds }]
      : [];
  });
  return found.sort((a, b) => b.share - a.share)[0];
}

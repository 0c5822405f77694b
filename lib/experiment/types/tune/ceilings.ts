import type { Ceiling } from '../../analysis/types';
import { type Metric, METRICS } from '../../metrics';

/** The most that each tweak may gain, on the log scale: the better end of its latest 95% interval. */
export class Ceilings {
  readonly alone = new Map<string, number>();
  /** Beside the other survivors. That shows a pair's gain, but hides a tweak whose job another does too. */
  readonly inCompany = new Map<string, number>();

  /** The highest first. */
  of(tweaks: readonly string[], metric: Metric): Ceiling[] {
    const sign = METRICS[metric].higherIsBetter ? 1 : -1;
    const gainOf = (tweak: string): number =>
      Math.max(this.alone.get(tweak) ?? Infinity, this.inCompany.get(tweak) ?? -Infinity);
    return tweaks
      .toSorted((a, b) => gainOf(b) - gainOf(a) || 0)
      .map((tweak) => ({ tweak, ratio: gainOf(tweak) === Infinity ? null : Math.exp(sign * gainOf(tweak)) }));
  }
}

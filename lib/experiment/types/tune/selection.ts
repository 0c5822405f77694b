import type { TweakStatus } from '../../../labs/engine/status';
import type { TrialSpec } from '../../../measure/trial';
import { percentChange } from '../../analysis/sentences';
import { valuesOf } from '../../analysis/arms';
import { comparePhase, metricFor } from '../../analysis/comparisons';
import type { Comparison, Decision } from '../../analysis/types';
import type { Arm, Contrast, Phase, TuneDesign } from '../../design';
import { tweakNameOf, withTweaks } from '../../search/tweak-lists';
import type { History } from '../../history';
import { type Metric, METRICS } from '../../metrics';
import { ratioOf } from '../../statistics';
import { FEWEST_SCREENED_GROUPS, LEAST_PRUNING_ROUNDS, trialsLeft } from './budget';
import { Ceilings } from './ceilings';
import { mainEffects, mergedInto, screeningRows } from '../../search/screening';

const SCREENING_SHARE_OF_BUDGET = 0.45;
const MOST_SCREENING_ROUNDS = 4;
const MOST_PRUNING_ROUNDS = 10;
const MOST_RECHECKS = 3;

/** Yields each phase that it needs, and goes on once the history holds that phase's trials. */
export type Steps<Result> = Generator<Phase, Result, void>;

/** Narrows the tweaks down to a candidate. Its figures are biased by the choosing, so none is a claim. */
export class Selection {
  readonly decisions = new Map<string, Decision>();
  readonly ceilings = new Ceilings();
  spec: TrialSpec;
  metric: Metric = 'throughput';

  constructor(
    private readonly design: TuneDesign,
    private readonly history: History,
  ) {
    this.spec = design.base;
  }

  /** Turns everything on once, to learn the limiter and which tweaks do nothing on this lab. */
  *probe(): Steps<string[]> {
    const tweaks = this.design.groups.flat();
    const [base, all] = [this.arm('probe/base', []), this.arm('probe/all', tweaks)];
    const phase = { name: 'probe', rounds: 1, arms: [base, all], contrasts: [] };
    yield phase;
    this.metric = metricFor(phase, this.history);

    const statusIn = (arm: Arm, tweak: string): TweakStatus | undefined =>
      this.history
        .attempts(arm.id)
        .at(-1)
        ?.result.tweaks.find(({ name }) => name === tweakNameOf(tweak));
    return tweaks.filter((tweak) => {
      const reason = whyInert(statusIn(base, tweak), statusIn(all, tweak));
      return reason === null || this.decide(tweak, false, reason);
    });
  }

  /** Lets through whatever might help, the most promising first: a pair shows only half of its gain here. */
  *screen(tweaks: readonly string[]): Steps<string[]> {
    const allowance = SCREENING_SHARE_OF_BUDGET * this.left('screen');
    const wanted = this.design.groups
      .map((group) => group.filter((tweak) => tweaks.includes(tweak)))
      .filter((group) => group.length > 0);
    if (wanted.length <= 2) return [...tweaks];
    const groups =
      screeningRows(wanted.length).length > allowance ? mergedInto(FEWEST_SCREENED_GROUPS, wanted) : wanted;

    const rows = screeningRows(groups.length);
    const arms = rows.map((row, index) =>
      this.arm(`screen/${index + 1}`, groups.filter((_, at) => row[at]).flat()),
    );
    const rounds = clamp(Math.floor(allowance / arms.length), 1, MOST_SCREENING_ROUNDS);
    yield { name: 'screen', rounds, arms, contrasts: [], metric: this.metric };

    const scores = arms.map(({ id }) => valuesOf(this.history.scored(id), this.metric).map(Math.log));
    const effects = mainEffects(rows, scores).map((effect, index) => ({
      group: groups[index]!,
      ...ratioOf(effect),
    }));
    for (const { group, ...interval } of effects) {
      // In a group that was merged to save time, one tweak's harm can hide another's gain.
      const isMerged = !wanted.some((whole) => whole.join() === group.join());
      for (const tweak of group)
        this.ceilings.alone.set(tweak, isMerged ? Infinity : this.mostGain(interval));
    }
    return effects
      .filter(({ group, ratio }) => this.passesScreening(group, ratio))
      .sort((a, b) => this.gainOf(b.ratio) - this.gainOf(a.ratio))
      .flatMap(({ group }) => group);
  }

  /** As many of the first as the budget can prune. */
  shortlist(tweaks: readonly string[]): string[] {
    const room = Math.max(2, Math.floor(this.left('prune') / LEAST_PRUNING_ROUNDS) - 1);
    tweaks.slice(room).forEach((tweak) => this.decide(tweak, false, 'not examined: raise --budget'));
    return tweaks.slice(0, room);
  }

  /** Takes each from the set, and keeps those that are missed. */
  *prune(tweaks: readonly string[]): Steps<string[]> {
    if (tweaks.length === 0) return [];
    const all = this.arm('prune/all', tweaks);
    const without = (tweak: string): Arm =>
      this.arm(
        `prune/-${tweak}`,
        tweaks.filter((other) => other !== tweak),
      );
    const contrasts = tweaks.map((tweak): Contrast => ({
      label: tweak,
      role: 'removed',
      from: without(tweak).id,
      to: all.id,
    }));
    const comparisons = yield* this.compare('prune', [all, ...tweaks.map(without)], contrasts);
    const ceilings = tweaks.length === 1 ? this.ceilings.alone : this.ceilings.inCompany;
    for (const comparison of comparisons) ceilings.set(comparison.label, this.mostGain(comparison));
    return comparisons
      .filter((comparison) =>
        this.decide(comparison.label, this.earnsPlace(comparison), this.reason(comparison)),
      )
      .map(({ label }) => label);
  }

  /** Of two tweaks that do the same job neither is missed, so both were pruned. This brings one back. */
  *recheck(kept: readonly string[], dropped: readonly string[]): Steps<string[]> {
    let [chosen, waiting] = [[...kept], [...dropped]];
    for (let pass = 1; pass <= MOST_RECHECKS && waiting.length > (pass === 1 ? 1 : 0); pass++) {
      const name = `recheck-${pass}`;
      if (this.left(name) < LEAST_PRUNING_ROUNDS * (waiting.length + 1)) break;
      const lean = this.arm(`${name}/lean`, chosen);
      const added = (tweak: string): Arm => this.arm(`${name}/+${tweak}`, [...chosen, tweak]);
      const contrasts = waiting.map((tweak): Contrast => ({
        label: tweak,
        role: 'added',
        from: lean.id,
        to: added(tweak).id,
      }));
      const comparisons = yield* this.compare(name, [lean, ...waiting.map(added)], contrasts);
      for (const comparison of comparisons)
        this.ceilings.alone.set(comparison.label, this.mostGain(comparison));
      const [best, ...others] = comparisons
        .filter((comparison) => comparison.verdict === 'better' && this.earnsPlace(comparison))
        .sort((a, b) => this.gainOf(b.ratio) - this.gainOf(a.ratio));
      if (!best) break;
      this.decide(best.label, true, this.reason(best));
      [chosen, waiting] = [[...chosen, best.label], others.map(({ label }) => label)];
    }
    return chosen;
  }

  arm(id: string, tweaks: readonly string[]): Arm {
    const tuning = withTweaks(this.spec.tuning, tweaks);
    return { id, label: tuning, spec: { ...this.spec, tuning } };
  }

  decide(tweak: string, kept: boolean, reason: string): boolean {
    this.decisions.set(tweak, { tweak, kept, reason });
    return kept;
  }

  private passesScreening(group: readonly string[], ratio: number): boolean {
    if (this.gainOf(ratio) > Math.log1p(this.design.margin) / 4) return true;
    const effect = Number.isNaN(ratio) ? 'no valid trial' : this.describe(ratio);
    const company = group.length > 1 ? `, in a group of ${group.length}` : '';
    group.forEach((tweak) => this.decide(tweak, false, `in screening${company}: ${effect}`));
    return false;
  }

  private *compare(name: string, arms: readonly Arm[], contrasts: readonly Contrast[]): Steps<Comparison[]> {
    // The least rounds are left over, for a recheck.
    const affordable = Math.floor(this.left(name) / arms.length) - LEAST_PRUNING_ROUNDS;
    const rounds = clamp(affordable, LEAST_PRUNING_ROUNDS, MOST_PRUNING_ROUNDS);
    const phase = { name, rounds, arms, contrasts, metric: this.metric };
    yield phase;
    return comparePhase(phase, this.history);
  }

  /** Its interval is clear of zero, and its gain is at least half of the margin. */
  private earnsPlace({ ratio, low, high }: Comparison): boolean {
    const isClear = this.gainOf(low) > 0 && this.gainOf(high) > 0;
    return isClear && this.gainOf(ratio) > Math.log1p(this.design.margin) / 2;
  }

  /** On the log scale, and positive when it is for the better. */
  private gainOf(ratio: number | null): number {
    return Math.log(ratio ?? NaN) * (METRICS[this.metric].higherIsBetter ? 1 : -1);
  }

  /** The better end of an interval, as a gain. */
  private mostGain({
    low,
    high,
    unchanged,
  }: Pick<Comparison, 'low' | 'high'> & { unchanged?: boolean }): number {
    if (unchanged) return 0;
    return low && high ? Math.max(this.gainOf(low), this.gainOf(high)) : Infinity;
  }

  private reason({ unchanged, ratio, low, high }: Comparison): string {
    if (unchanged) return 'changes no setting beside the others';
    if (!ratio || !low || !high) return 'too few valid trials';
    return `beside the others: ${this.describe(ratio)} (${percentChange(low)} to ${percentChange(high)})`;
  }

  private describe(ratio: number): string {
    return `${METRICS[this.metric].label} ${percentChange(ratio)}`;
  }

  private left(phase: string): number {
    return trialsLeft(this.design, this.history, phase);
  }
}

function whyInert(before: TweakStatus | undefined, after: TweakStatus | undefined): string | null {
  if (!after) return null;
  if (after.state === 'unsupported' || after.state === 'failed') {
    return after.reason ? `${after.state}: ${after.reason}` : after.state;
  }
  // `already` is about the untouched host, which is the base only where the base leaves the tweak alone.
  return after.state === 'already' && (!before || before.state === 'already')
    ? 'the host is already like that'
    : null;
}

function clamp(value: number, least: number, most: number): number {
  return Math.max(least, Math.min(most, value));
}

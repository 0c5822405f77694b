// A bisection: the usual gate, a few short comparisons with the base, and a gate of the suspect against its parent.
import type { Bisection } from '../../analysis/types';
import type { Arm, Phase } from '../../design';
import { mainPhaseOf } from '../../fixed-arms';
import type { History } from '../../history';
import type { Steps } from '../../search/replay';
import { studentQuantile } from '../../statistics';
import { secondsUsed } from '../../verdict/budget';
import { metricFor } from '../../verdict/choice-of-metric';
import { judgeGate } from '../../verdict/gate';
import { type BisectDesign, nameOf } from './design';
import { type Gap, placeToTry, steepestGap, stepsToHalve } from './gaps';
import { changeIn, type Figure, worstFigure } from './loss';

export const CONFIRM = 'confirm';
/** A step only steers the search, and one that lies halfway would never end. */
const STEP_ROUNDS = { least: 3, most: 12 };
/** Where no stretch of commits holds this much of the loss, none of them is the culprit. */
const LEAST_SHARE = 1 / 3;
/** Steps beyond those of plain halving, for a loss with several causes and for commits that do not build. */
const SPARE_STEPS = 8;
/** By a gate's status: a commit has the fault, lacks it, or has no valid trial. */
const LEVEL_OF_GATE = { 3: 1, 0: 0, 4: 0, 1: NaN };

/** A step that ends once it is known on which side of `halfway`, a log ratio, its figure lies. */
interface StepPhase extends Phase {
  readonly question?: Figure & { readonly halfway: number };
}

type Conclusion = Omit<Bisection, 'measured' | 'overall'>;

export function* bisectSteps(design: BisectDesign, history: History): Steps<Bisection> {
  const main = { ...mainPhaseOf(design), profile: false };
  yield main;
  const begun = history.phase(main.name)!;
  const overall = judgeGate(begun, history);
  if (overall.status !== 3)
    return { outcome: overall.status === 0 ? 'no-loss' : 'undecided', overall, suspects: [], measured: [] };
  const search = new Search(design, history, begun);
  const conclusion = yield* search.run();
  return { ...conclusion, overall, measured: search.measured() };
}

/** Whether more rounds of a step would change nothing. */
export function isStepSettled(phase: StepPhase, history: History): boolean {
  if (phase.mayNotBuild && phase.arms.some(({ id }) => whyUnusable(id, history))) return true;
  if (!phase.question) return false;
  const { mean, standardError, degreesOfFreedom, samples } = changeIn(phase, phase.question, history);
  return (
    samples >= STEP_ROUNDS.least &&
    Math.abs(mean - phase.question.halfway) > studentQuantile(0.975, degreesOfFreedom) * standardError
  );
}

function whyUnusable(arm: string, history: History): string | undefined {
  const unbuilt = history.readBack(arm)?.problems.find(({ permanent }) => permanent);
  const failed = history.isHopeless(arm) ? history.attempts(arm)[0]?.result.problems[0] : undefined;
  return (unbuilt ?? failed)?.symptom;
}

class Search {
  private readonly levels: Map<number, number | null>;
  private readonly reasons = new Map<number, string>();
  private readonly phases: Phase[];
  /** Without one that short starts show, as for a stall or a changed answer, each step is a whole gate. */
  private readonly figure: Figure | undefined;
  /** The figure's log ratio from the base to the working tree. */
  private readonly whole: number;

  constructor(
    private readonly design: BisectDesign,
    private readonly history: History,
    private readonly main: Phase,
  ) {
    const isLong = history.isLong(main.name);
    this.figure = isLong ? undefined : worstFigure(main, history);
    this.whole = this.figure ? changeIn(main, this.figure, history).mean : NaN;
    this.levels = new Map([
      [0, 0],
      [design.versions.length - 1, 1],
    ]);
    this.phases = [main];
  }

  *run(): Steps<Conclusion> {
    const mostPhases = 1 + stepsToHalve(this.design.versions.length - 1) + SPARE_STEPS;
    for (;;) {
      const gap = steepestGap(this.levels);
      const suspects = this.design.versions.slice(gap.from + 1, gap.to + 1);
      if (gap.rise < LEAST_SHARE) return { outcome: 'spread', suspects: [] };
      if (this.secondsLeft() <= 0) return { outcome: 'out-of-time', suspects };
      const place = this.phases.length < mostPhases ? placeToTry(gap, this.levels) : undefined;
      if (place === undefined) return { ...(yield* this.confirm(gap)), suspects };
      yield* this.measure(place, gap);
    }
  }

  measured(): Bisection['measured'] {
    return [...this.levels]
      .sort(([a], [b]) => a - b)
      .map(([place, share]) => ({
        ...this.design.versions[place]!,
        share,
        ...(share === null && { skipped: this.reasons.get(place) }),
      }));
  }

  private *measure(place: number, gap: Gap): Steps<void> {
    const { figure, history } = this;
    const phasesLeft = 1 + stepsToHalve(gap.to - gap.from);
    const gate = { ...this.gateOf(`step ${this.phases.length}`, 0, place, phasesLeft), mayNotBuild: true };
    const note = `The loss is in ${gap.to - gap.from} commits. Measuring ${gate.contrasts[0]!.label}.`;
    const phase: StepPhase = figure
      ? {
          ...gate,
          note,
          metric: figure.metric,
          rounds: Math.min(gate.rounds, STEP_ROUNDS.most),
          stopping: gate.stopping && { budgetSeconds: gate.stopping.budgetSeconds },
          question: { ...figure, halfway: gap.halfway * this.whole },
        }
      : { ...gate, note };
    const begun = yield* this.runPhase(phase);

    const level = figure
      ? changeIn(phase, figure, history).mean / this.whole
      : LEVEL_OF_GATE[judgeGate(begun, history).status];
    this.levels.set(place, Number.isFinite(level) ? level : null);
    this.reasons.set(place, whyUnusable(phase.arms[1]!.id, history) ?? 'It has no valid trial.');
  }

  private *confirm({ from, to }: Gap): Steps<Omit<Conclusion, 'suspects'>> {
    const { figure, history, main } = this;
    const gate = this.gateOf(CONFIRM, from, to, 1);
    const note = `Confirming ${gate.contrasts[0]!.label} on fresh starts.`;
    const phase = yield* this.runPhase({ ...gate, note, profile: this.design.profile });

    const confirmation = judgeGate(phase, history);
    if (confirmation.status !== 3 || (figure && !worstFigure(phase, history)))
      return { outcome: 'unconfirmed', confirmation };
    const outcome = to - from === 1 ? 'found' : 'narrowed';
    if (!figure) return { outcome, confirmation };
    const [own, all] = [changeIn(phase, figure, history), changeIn(main, figure, history)];
    const reach =
      studentQuantile(0.975, Math.min(own.degreesOfFreedom, all.degreesOfFreedom)) *
      Math.hypot(own.standardError, all.standardError);
    // A share that noise could explain would send the reader after a second culprit that is not there.
    const isWhole = !(Math.abs(all.mean - own.mean) > Math.max(reach, Math.abs(all.mean) / 5));
    return { outcome, confirmation, ...(!isWhole && { share: own.mean / all.mean }) };
  }

  /** Answers with the phase as the journal has it, which knows what its read-backs took. */
  private *runPhase(planned: Phase): Steps<Phase> {
    yield planned;
    const begun = this.history.phase(planned.name)!;
    this.phases.push(begun);
    return begun;
  }

  private gateOf(name: string, from: number, to: number, phasesLeft: number): Phase {
    const { rounds, stopping, horizonSeconds, arms } = this.main;
    const [before, after] = [from, to].map((place): Arm => {
      const version = this.design.versions[place]!;
      const spec = { ...arms[0]!.spec, commit: version.id ?? undefined };
      return { id: `${name}/${place}`, label: nameOf(version), spec };
    }) as [Arm, Arm];
    const budgetSeconds = this.secondsLeft() / phasesLeft;
    return {
      name,
      rounds,
      stopping: stopping && { ...stopping, budgetSeconds: Math.min(stopping.budgetSeconds, budgetSeconds) },
      horizonSeconds: this.figure ? undefined : horizonSeconds,
      metric: metricFor(this.main, this.history),
      readBack: true,
      arms: [before, after],
      contrasts: [
        { label: `${after.label} against ${before.label}`, role: 'versus', from: before.id, to: after.id },
      ],
    };
  }

  private secondsLeft(): number {
    return (this.design.totalSeconds ?? Infinity) - secondsUsed(this.phases, this.history);
  }
}

// A search keeps no state of its own: it is replayed from the journal, so a resumed one makes the same choices.
import { valuesOf } from '../../analysis/arms';
import { comparePhase } from '../../analysis/comparisons';
import type { Analysis, Ceiling, Comparison, Decision } from '../../analysis/types';
import type { Phase, TuneDesign } from '../../design';
import { withTweaks } from '../../search/tweak-lists';
import { atRate, curvesOf, nextSweepPhase, roundRate, type Sweep } from '../sweep/phases';
import type { History } from '../../history';
import { median } from '../../statistics';
import { LOW_LOAD_ROUNDS, targetSweep } from './budget';
import { Selection, type Steps } from './selection';

const LOW_LOAD_SHARE = 0.05;

interface Outcome {
  readonly winner: string | null;
  readonly decisions: readonly Decision[];
  readonly ceilings?: readonly Ceiling[];
  /** Under a latency target: the highest rates of the base and the candidate. */
  readonly sweep?: Sweep;
}

export function nextSearchPhase(design: TuneDesign, history: History): Phase | null {
  const step = replay(design, history);
  return step.done ? null : step.value;
}

export function summariseSearch(
  design: TuneDesign,
  history: History,
  comparisons: readonly Comparison[],
  finished: boolean,
): Pick<Analysis, 'tune' | 'sweep'> {
  const step = finished ? replay(design, history) : undefined;
  const {
    winner,
    decisions,
    ceilings = [],
    sweep,
  }: Outcome = step?.done ? step.value : { winner: null, decisions: [] };
  const inPhase = (name: string): Comparison | null =>
    comparisons.find(({ phase }) => phase === name) ?? null;
  return {
    tune: { winner, decisions, ceilings, confirmation: inPhase('confirm'), lowLoad: inPhase('low-load') },
    ...(sweep && { sweep: { slo: design.slo ?? null, curves: curvesOf(sweep, history) } }),
  };
}

/** Up to the first phase that the history lacks, or to the outcome. */
function replay(design: TuneDesign, history: History): IteratorResult<Phase, Outcome> {
  const steps = search(design, history);
  let step = steps.next();
  while (!step.done && history.phase(step.value.name)) step = steps.next();
  return step;
}

function* search(design: TuneDesign, history: History): Steps<Outcome> {
  const selection = new Selection(design, history);
  const live = yield* selection.probe();
  if (history.scored('probe/base').length === 0) return { winner: null, decisions: [] };
  if (design.slo && live.length > 0) {
    selection.spec = atRate(design.base, yield* breakingRate(design, history), design.slo.percentile);
    selection.metric = design.slo.percentile;
  }
  const promising = selection.shortlist(yield* selection.screen(live));
  const missed = yield* selection.prune(promising);
  const dropped = promising.filter((tweak) => !missed.includes(tweak));
  const kept = yield* selection.recheck(missed, dropped);
  const chosen = live.filter((tweak) => kept.includes(tweak));

  const candidate = withTweaks(design.base.tuning, chosen);
  const { isBetter, sweep } =
    chosen.length > 0 ? yield* confirm(design, history, selection, chosen) : { isBetter: false };
  if (isBetter) yield lowLoadPhase(design, history, candidate);
  else
    chosen.forEach((tweak) =>
      selection.decide(tweak, false, 'the candidate was not confirmed on fresh trials'),
    );

  const decisions = [...selection.decisions.values()].sort((a, b) => Number(b.kept) - Number(a.kept));
  const ceilings = chosen.length > 0 ? [] : selection.ceilings.of(live, selection.metric);
  return { winner: isBetter ? candidate : null, decisions, ceilings, sweep };
}

/** Where the base just holds the latency target. A tuning with lower latency there holds it at a higher rate. */
function* breakingRate(design: TuneDesign, history: History): Steps<number> {
  const sweep = targetSweep(design, 'base-', [design.base.tuning]);
  yield* sweeping(sweep, history);
  const [curve] = curvesOf(sweep, history);
  return curve?.highestRate ?? curve?.points[0]?.offeredRate ?? 1;
}

function* confirm(
  design: TuneDesign,
  history: History,
  selection: Selection,
  tweaks: readonly string[],
): Steps<{ isBetter: boolean; sweep?: Sweep }> {
  const [base, candidate] = [selection.arm('confirm/base', []), selection.arm('confirm/candidate', tweaks)];
  const phase: Phase = {
    name: 'confirm',
    rounds: design.rounds,
    arms: [base, candidate],
    contrasts: [
      { label: `${candidate.label} against ${base.label}`, role: 'versus', from: base.id, to: candidate.id },
    ],
    metric: selection.metric,
    profile: design.profile,
  };
  yield phase;
  const isBetter = comparePhase(phase, history)[0]?.verdict === 'better';
  if (!isBetter || !design.slo) return { isBetter };

  const sweep = targetSweep(design, 'final-', [base.spec.tuning, candidate.spec.tuning]);
  yield* sweeping(sweep, history);
  const [before = 0, after = 0] = curvesOf(sweep, history).map(({ highestRate }) => highestRate ?? 0);
  return { isBetter: after >= before, sweep };
}

/** Coalescing and batching buy throughput with the latency of a quiet server. */
function lowLoadPhase({ base }: TuneDesign, history: History, winner: string): Phase {
  const rate = roundRate(LOW_LOAD_SHARE * median(valuesOf(history.scored('probe/base'), 'throughput')));
  const arms = Object.entries({ base: base.tuning, winner }).map(([side, tuning]) => ({
    id: `low-load/${side}`,
    label: `${tuning} at ${rate} req/s`,
    spec: atRate({ ...base, tuning }, rate, 'p50'),
  }));
  const label = `${winner} against ${base.tuning}, at ${rate} req/s`;
  const contrasts = [{ label, role: 'versus', from: 'low-load/base', to: 'low-load/winner' }] as const;
  return { name: 'low-load', rounds: LOW_LOAD_ROUNDS, arms, contrasts, metric: 'p50' };
}

function* sweeping(sweep: Sweep, history: History): Steps<void> {
  for (let phase; (phase = nextSweepPhase(sweep, history));) yield phase;
}

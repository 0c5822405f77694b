// What only a long start shows: faults, and figures that short starts got wrong. Which of them are confirmed.
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import type { RoundKind } from '../journal/records';
import { contrastDrift, lastingLoss, levelDrift, waitSign } from './drift';
import {
  bloatSign,
  pauseSign,
  routeStallSigns,
  type Sign,
  spinSign,
  stallSign,
  tailSign,
  watchedSteps,
} from './faults';
import { growthSigns } from './growth';
import { leftoversOf } from './leftovers';
import { completeRounds } from './pairs';
import { answersMore } from './watched';

export interface LongRun {
  /** Those that are confirmed. */
  readonly faults: readonly string[];
  /** What points to a loss, and has yet to be confirmed or sized. */
  readonly doubts: readonly string[];
  /** The kind of round that would settle what is open. */
  readonly next?: RoundKind;
  /** That round must outlast the horizon, to see whether a growth ends. */
  readonly needsLongLook?: boolean;
}

/** The gate, the budget and the runner each ask after every round. */
const latest = new WeakMap<History, { phase: Phase; trials: number; found: LongRun }>();

export function longRunOf(phase: Phase, history: History): LongRun {
  const [known, trials] = [latest.get(history), history.trials.length];
  const found = known?.phase === phase && known.trials === trials ? known.found : weighSigns(phase, history);
  latest.set(history, { phase, trials, found });
  return found;
}

function weighSigns(phase: Phase, history: History): LongRun {
  const isLong = history.isLong(phase.name);
  const starts =
    phase.contrasts.length > 0
      ? phase.contrasts.map((contrast) => signsOf(contrast, phase, history))
      : phase.arms.map((arm) =>
          history.watched(arm.id).map((long) => (isLong ? [] : levelDrift(arm.label, long, history))),
        );
  const overall = phase.contrasts.flatMap((contrast) => overallSigns(contrast, phase, history));
  const faults = overall.flatMap(({ isClear, reason }) => (isClear ? reason : []));
  if (faults.length > 0) return { faults, doubts: [] };
  const open = overall.filter(({ isOpen }) => isOpen);
  const doubts = open.flatMap(({ isWorse, reason }) => (isWorse ? reason : []));
  const wanted = new Set<RoundKind>(open.some(({ isBeyondHorizon }) => !isBeyondHorizon) ? ['horizon'] : []);
  for (const rounds of starts) {
    for (const key of new Set(rounds.flat().map((sign) => sign.key))) {
      const seen = rounds.flat().filter((sign) => sign.key === key);
      const { isFault, isWorse, reason, starts: needed = 2 } = seen.at(-1)!;
      const isConfirmed =
        seen.some(({ isClear }) => isClear) || (seen.length >= needed && 2 * seen.length >= rounds.length);
      if (isConfirmed && isFault) faults.push(reason);
      else if (isConfirmed || rounds.length === seen.length) {
        wanted.add(isConfirmed ? 'long' : 'horizon');
        if (isWorse && !open.some((sign) => sign.key === key)) doubts.push(reason);
      }
    }
  }
  if (phase.arms.some(({ id }) => history.watched(id).at(-1)?.result.pace?.endedCold))
    doubts.push('The servers were still warming up when time ran out. Give a longer --warmup and --budget.');
  // A horizon that the lab spoiled has shown nothing.
  const isLacking =
    phase.horizonSeconds &&
    starts.every((rounds) => rounds.length === 0) &&
    history.rounds(phase.name).filter(({ kind }) => kind !== 'short').length < 2;
  return {
    faults,
    doubts,
    next: wanted.has('long') ? 'long' : wanted.size > 0 || isLacking ? 'horizon' : undefined,
    needsLongLook: open.some((sign) => sign.needsLongLook),
  };
}

/** That of the changed arm. Undefined where there is no one such arm. */
function nameOf({ from, to, parts }: Contrast, { arms }: Phase, history: History): string | undefined {
  if (parts || history.measuredAs(from) === history.measuredAs(to)) return undefined;
  return arms.find(({ id }) => id === to)!.label;
}

/** Of all starts together. Stalls count in short ones too. */
function overallSigns(contrast: Contrast, phase: Phase, history: History): Sign[] {
  const name = nameOf(contrast, phase, history);
  const rounds = completeRounds(contrast, (arm) => history.valid(arm));
  if (!name || rounds.length === 0) return [];
  const [before = [], after = []] = [0, 1].map((side) =>
    rounds.flatMap((trials) => watchedSteps(trials[side]!)),
  );
  const long = completeRounds(contrast, (arm) => history.watched(arm)).map(([from, to]) => ({
    before: watchedSteps(from!),
    after: watchedSteps(to!),
    leftovers: leftoversOf(from!, to!),
    endedCold: [from!, to!].some(({ result }) => result.pace?.endedCold),
  }));
  const growth = phase.horizonSeconds ? growthSigns(name, long, phase.horizonSeconds) : [];
  return [stallSign(name, before, after, long.length) ?? [], growth].flat();
}

/** For each long start. */
function signsOf(contrast: Contrast, phase: Phase, history: History): Sign[][] {
  const name = nameOf(contrast, phase, history);
  if (!name) return [];
  return completeRounds(contrast, (arm) => history.watched(arm)).map(([from, to]) => {
    const faults = [
      stallSign(name, watchedSteps(from!), watchedSteps(to!)),
      ...(answersMore(contrast, history)
        ? []
        : [tailSign(name, from!, to!, history), ...routeStallSigns(name, from!, to!)]),
      pauseSign(name, from!, to!, history),
      bloatSign(name, from!, to!, history),
      spinSign(name, from!, to!, history),
      waitSign(contrast, [from!, to!], history),
    ];
    const drift = (history.isLong(phase.name) ? lastingLoss : contrastDrift)(contrast, [from!, to!], history);
    return [...faults, ...drift].filter((sign) => sign !== undefined);
  });
}

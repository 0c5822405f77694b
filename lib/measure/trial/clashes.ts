// What keeps arms from being alive together.
import type { TrialOutcome } from '../trial';
import { keepsPausing } from './later-starts';
import { GUESSED_PACE } from './pace';
import type { TrialPlan } from './plan';

/** An arm that uses this much more of a CPU than another while it waits would slow that one's turns. */
const IDLE_CPUS = 0.15;
/** Twins may catch different numbers of a timer's runs in a turn, but not so different. */
const TIMER = { cpus: 0.05, overOthers: 4 };
/** No round has so many arms, so the next one learns the pace anew. */
const UNKNOWN_CROWD = 1000;

/** Completes "The arms could not take turns, because …". A first round shows most, and a long one a timer. */
export function clashOf(
  plans: readonly TrialPlan[],
  outcomes: readonly TrialOutcome[],
  isFirst: boolean,
): string | undefined {
  const idle = outcomes.flatMap(({ result }) => result.idleCpus ?? []);
  const [least, most] = [Math.min(...idle), Math.max(...idle)];
  // Side by side its work weighs double, and it takes as much from the others' turns as from its own.
  if (keepsPausing(outcomes[0]!.result.pace) && most > Math.max(TIMER.cpus, TIMER.overOthers * least))
    return 'a server works on a timer, also while it waits';
  if (!isFirst) return undefined;
  if (outcomes.some(({ result }, at) => plans[at]!.place.instance > 0 && !result.measurement?.requests))
    return 'a server could not be reached on a second port, which it gets in $PORT';
  return most - least > IDLE_CPUS || most > 2 * IDLE_CPUS ? 'a server uses CPU while it waits' : undefined;
}

/** The round is made again. An arm that failed with requests under way keeps its failure. */
export function excuse(outcome: TrialOutcome, aloneBecause: string): TrialOutcome {
  const { result } = outcome;
  const symptom = `The arms cannot run at the same time, because ${aloneBecause}.`;
  const problem = {
    check: 'cannot-share',
    blame: 'lab',
    symptom,
    cause: 'From here on each runs alone.',
    advice: '',
  } as const;
  const problems = [...(result.measurement?.requests ? result.problems : []), problem];
  const { pauses, needsLongStarts } = result.pace ?? {};
  const pace = { ...GUESSED_PACE, crowd: UNKNOWN_CROWD, aloneBecause, pauses, needsLongStarts };
  return { ...outcome, result: { ...result, valid: false, problems, pace } };
}

// A search keeps no state of its own: it is replayed from the journal, so a resumed one makes the same choices.
import type { Phase } from '../design';
import type { History } from '../history';

/** Yields each phase that it needs, and goes on once the history holds that phase's trials. */
export type Steps<Result> = Generator<Phase, Result, void>;

function replay<Result>(steps: Steps<Result>, history: History): IteratorResult<Phase, Result> {
  let step = steps.next();
  while (!step.done && history.phase(step.value.name)) step = steps.next();
  return step;
}

/** The first phase that the history lacks; null when the search is over. */
export function nextPhaseOf(steps: Steps<unknown>, history: History): Phase | null {
  const step = replay(steps, history);
  return step.done ? null : step.value;
}

/** Undefined while the search still needs a phase. */
export function outcomeOf<Result>(steps: Steps<Result>, history: History): Result | undefined {
  const step = replay(steps, history);
  return step.done ? step.value : undefined;
}

// Where nearly all the CPU time is in user space, no kernel tweak can pay, and trying them would waste the budget.
import { type Ceiling, ceilingOf } from '../../../measure/diagnosis';
import { parseTuning, tweaksOf } from '../../../tuning';
import type { TrialRecord } from '../../journal/records';
import type { Steps } from '../../search/replay';
import type { Search } from '../../search/search';
import { withTweaks } from '../../search/tweak-lists';
import { mean } from '../../statistics';

const CHECK_ROUNDS = 2;

/** Of the search's spec, which that arm measured. Undefined unless the server's CPU time decides the metric. */
export function* kernelCeiling(search: Search, measuredAs: string): Steps<Ceiling | undefined> {
  const { history, spec, design } = search;
  const rough = ceilingIn(history.scored(measuredAs), search);
  if (!rough || rough.mostGain >= design.margin) return rough;
  // The kernel splits CPU time by sampling, and short trials hold too few samples to give up on.
  const arm = { id: 'ceiling/base', label: spec.tuning, spec };
  yield* search.run({
    name: 'ceiling',
    rounds: CHECK_ROUNDS,
    arms: [arm],
    contrasts: [],
    autoDuration: false,
  });
  return ceilingIn(history.scored(arm.id), search);
}

function ceilingIn(trials: readonly TrialRecord[], { metric }: Search): Ceiling | undefined {
  const isCpuBound = metric === 'throughput' && trials.every(({ result }) => result.limiter === 'server-cpu');
  const shares = trials.flatMap(({ result }) => ceilingOf(result.counters.server)?.userShare ?? []);
  const userShare = mean(shares);
  return (isCpuBound || metric === 'cpu') && userShare > 0
    ? { userShare, mostGain: 1 / userShare - 1 }
    : undefined;
}

/** Such a tweak changes user space, so the ceiling does not bound it. */
export function changesServer(tweak: string): boolean {
  const settings = tweaksOf(parseTuning(withTweaks('stock', [tweak]))).flatMap(({ on }) => on);
  return settings.some(({ kind }) => kind === 'server');
}

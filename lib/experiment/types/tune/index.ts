import { metricFor } from '../../analysis/comparisons';
import { changeOf, MOST_LISTED, percentChange } from '../../analysis/sentences';
import type { Ceiling, Findings } from '../../analysis/types';
import type { TuneDesign } from '../../design';
import { withTweaks } from '../../search/tweak-lists';
import type { ExperimentType } from '../../experiment-type';
import { METRICS } from '../../metrics';
import { workOfTrials } from '../../runner/pace';
import { nextSearchPhase, summariseSearch } from './search';
import { searchExhibits } from './exhibits';
import { capacitySentence, sweep } from '../sweep';

export const tune: ExperimentType<TuneDesign> = {
  specs: ({ base, groups }) => [
    base,
    ...groups.flat().map((tweak) => ({ ...base, tuning: withTweaks(base.tuning, [tweak]) })),
  ],
  nextPhase: nextSearchPhase,
  laterWork: (design, history, pending, testbed) =>
    workOfTrials(design.budgetTrials - history.trials.length - pending.trials, tune.specs(design), testbed),
  summarise(design, history, { arms, comparisons, finished, method }) {
    const summary = summariseSearch(design, history, comparisons, finished);
    const confirm = history.phase('confirm');
    return {
      ...summary,
      method: confirm ? { ...method, metric: metricFor(confirm, history) } : method,
      valid: arms.some((arm) => arm.points.length > 0) && summary.tune?.confirmation?.verdict !== 'invalid',
    };
  },
  answer: searchAnswer,
  exhibits: searchExhibits,
  notes: sweep.notes,
};

function searchAnswer(findings: Findings): string {
  const { tune, sweep } = findings;
  const confirmation = tune?.confirmation;
  if (!confirmation) return emptyHanded(findings);
  const rates = sweep?.curves.map((curve) => capacitySentence(curve, sweep.slo)) ?? [];
  if (!tune.winner) {
    const outcome = `${confirmation.verdict} on fresh trials, ${changeOf(confirmation)}`;
    const advice = confirmation.verdict === 'inconclusive' ? ['Raise --rounds or --duration.'] : [];
    return [`Nothing is shown to help. The best candidate was ${outcome}.`, ...advice, ...rates].join(' ');
  }
  const cost = tune.lowLoad?.verdict === 'worse' ? [`At low load it costs: ${changeOf(tune.lowLoad)}.`] : [];
  return [`Use ${tune.winner}: ${changeOf(confirmation)} on fresh trials.`, ...rates, ...cost].join(' ');
}

/** A search that could not see a gain has not shown that there is none. */
function emptyHanded({ tune, method: { metric, margin } }: Findings): string {
  if (!tune?.decisions.length) return 'The base has no valid trial, so no tweak was tried.';
  if (tune.ceilings.length === 0)
    return 'No tweak could be tried: each is unsupported here, failed, or is already on.';

  const { label, higherIsBetter } = METRICS[metric];
  const open = tune.ceilings.filter(
    ({ ratio }) => !ratio || (higherIsBetter ? ratio : 1 / ratio) >= 1 + margin,
  );
  if (open.length === 0) {
    return `Nothing helps: no tweak that was tried improves ${label} by the margin of ${Number((100 * margin).toFixed(4))}%.`;
  }
  const [bounded, unbounded] = [open.filter(({ ratio }) => ratio), open.filter(({ ratio }) => !ratio)];
  const most = bounded[0]?.ratio;
  return [
    'The search could not tell whether anything helps.',
    most &&
      `It was too noisy to judge ${listed(bounded)}: a gain as large as ${label} ${percentChange(most)} could be hiding.`,
    unbounded.length > 0 && `Too few valid trials set ${listed(unbounded)} apart to bound the gain.`,
    'Raise --budget or --duration.',
  ]
    .filter(Boolean)
    .join(' ');
}

function listed(ceilings: readonly Ceiling[]): string {
  const names = ceilings.slice(0, MOST_LISTED).map(({ tweak }) => tweak);
  return (
    names.join(', ') + (ceilings.length > MOST_LISTED ? ` and ${ceilings.length - MOST_LISTED} more` : '')
  );
}

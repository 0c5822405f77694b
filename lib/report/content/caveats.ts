// What limits an answer: all of it for the report, and the part that changes the reading for the terminal.
import type { Analysis, ArmSummary, CountedFinding } from '../../experiment';
import { tweaksInForce } from '../../measure/profile';
import type { Finding } from '../../measure/trial';
import { sum } from '../../common/sum';
import { groupBy, plural, shorten, someOf } from '../format';
import type { Profiles } from '../profiles';
import { armById } from './figures';
import { isEmpty, type Section } from './section';

/** These spoil throughput, which a gate watches, but not a verdict on CPU time. */
const THROUGHPUT_CHECKS = ['client-bound', 'other-work'];
const LONGEST_LABEL = 30;
const MOST_MAIN_WARNINGS = 2;
/** With fewer of the trials lost, the intervals already say all there is to say. */
const NOTABLE_LOSS = 0.2;

export function caveatSections(analysis: Analysis, { problems }: Profiles): Section[] {
  return [
    { title: 'Tweaks not applied', items: unappliedItems(analysis) },
    { title: 'Warnings', items: warningGroups(analysis).map((group) => describeWarning(group, analysis)) },
    { title: 'Invalid trials, left out of every figure', items: invalidItems(analysis) },
    { title: 'Missing profiles', items: problems },
    { title: 'Notes', items: analysis.notes },
  ].filter((section) => !isEmpty(section));
}

/** The few that could change what a reader concludes, each once. */
export function mainCaveats(analysis: Analysis, { problems }: Profiles): string[] {
  const isInAnswer = ({ symptom }: Finding): boolean => analysis.answer.includes(symptom);
  const unapplied = [...new Set(unappliedTweaks(analysis).map(({ name }) => name))];
  const warnings = warningGroups(analysis)
    .filter((group) => changesReading(group, analysis))
    .slice(0, MOST_MAIN_WARNINGS);
  const lost = analysis.invalidTrials.length;
  const lostMany = !analysis.valid || lost > NOTABLE_LOSS * (lost + validTrials(analysis));
  const hasFailed = analysis.arms.some(({ failures }) => failures);
  return [
    ...(lostMany || hasFailed ? invalidItems(analysis, isInAnswer).slice(0, MOST_MAIN_WARNINGS) : []),
    ...analysis.cautions,
    ...(unapplied.length > 0 ? [`Not applied on this lab: ${someOf(unapplied, 3)}.`] : []),
    ...warnings.map((group) => describeWarning(group, analysis)),
    ...problems,
  ];
}

/** A search reads tweaks back without measuring them, and reports those itself. */
function unappliedTweaks({ arms }: Analysis): ArmSummary['tweaks'] {
  const statuses = arms
    .filter(({ points, invalidTrials }) => points.length + invalidTrials > 0)
    .flatMap(({ tweaks }) => tweaks);
  const inForce = tweaksInForce(statuses);
  // A tweak that could not be turned off matters where another arm has it on: the baseline is not as named.
  return statuses
    .filter(({ state }) => state !== 'changed' && state !== 'already')
    .filter(({ name, choice }) => choice === 'on' || inForce.has(name))
    .map((status) => (status.choice === 'on' ? status : { ...status, name: `-${status.name}` }));
}

/** One for each reason. */
function unappliedItems(analysis: Analysis): string[] {
  const groups = groupBy(
    unappliedTweaks(analysis),
    ({ state, reason }) => `(${state})${reason ? `: ${reason}` : ''}`,
  );
  return [...groups].map(
    ([why, tweaks]) => `${[...new Set(tweaks.map(({ name }) => name))].join(', ')} ${why}`,
  );
}

type ArmWarning = CountedFinding & { readonly arm: ArmSummary };
type WarningGroup = readonly [ArmWarning, ...ArmWarning[]];

/** By check, the commonest first. */
function warningGroups(analysis: Analysis): WarningGroup[] {
  const warnings = measuredArms(analysis).flatMap((arm) =>
    arm.warnings.map((warning) => ({ ...warning, arm })),
  );
  return [...groupBy(warnings, ({ check }) => check).values()].sort((a, b) => affected(b) - affected(a));
}

function affected(group: WarningGroup): number {
  return sum(group.map(({ trials }) => trials));
}

/** A warning about the odd trial is noise, which the intervals include. */
function changesReading(group: WarningGroup, { method, gate }: Analysis): boolean {
  if (THROUGHPUT_CHECKS.includes(group[0].check) && method.metric.endsWith('cpu') && !gate) return false;
  return group.some(({ trials, arm }) => trials > Math.max(1, arm.points.length / 2));
}

function describeWarning(group: WarningGroup, analysis: Analysis): string {
  const labels = [...new Set(group.map(({ arm }) => shorten(arm.label, LONGEST_LABEL)))];
  const where = group.length <= measuredArms(analysis).length / 2;
  const trials = `${affected(group)} of ${plural(validTrials(analysis), 'trial')}`;
  return `In ${trials}${where ? ` (${someOf(labels, 2)})` : ''}: ${explain(group[0])}`;
}

function measuredArms({ arms }: Analysis): ArmSummary[] {
  return arms.filter(({ sameAs, points }) => !sameAs && points.length > 0);
}

function validTrials(analysis: Analysis): number {
  return sum(measuredArms(analysis).map(({ points }) => points.length));
}

/** By check, the commonest first. A symptom that the reader knows is not repeated. */
function invalidItems(analysis: Analysis, isKnown?: (problem: Finding) => boolean): string[] {
  const problems = analysis.invalidTrials.flatMap(({ trial, arm, problems }) =>
    problems.map((problem) => ({ ...problem, trial, label: armById(analysis, arm)?.label ?? arm })),
  );
  return [...groupBy(problems, ({ check }) => check).values()]
    .sort((a, b) => b.length - a.length)
    .map((group) => {
      const numbers = [...new Set(group.map(({ trial }) => `#${trial}`))];
      const labels = [...new Set(group.map(({ label }) => shorten(label, LONGEST_LABEL)))];
      const which = `${someOf(numbers, 3)}, of ${someOf(labels, 2)}`;
      const [first] = group;
      const text = explain(isKnown?.(first) ? { ...first, symptom: '' } : first);
      return `${plural(numbers.length, 'invalid trial')} (${which}): ${text}`;
    });
}

function explain({ symptom, cause, advice }: Finding): string {
  const problem = [symptom, cause].filter(Boolean).join(' ');
  // The cause may end in a log.
  return [problem, advice].filter(Boolean).join(problem.includes('\n') ? '\n' : ' ');
}

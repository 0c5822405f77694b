import { shellCommand } from '../../common/shell-command';
import { limitReached } from '../verdict/budget';
import { causesOf } from '../causes';
import type { Phase } from '../design';
import { History } from '../history';
import type { Results } from '../journal/records';
import { typeOf } from '../types';
import { summariseArm } from './arms';
import { knobsCompetedForCpu, metricFor } from '../verdict/choice-of-metric';
import { comparePhase } from '../verdict/comparisons';
import { lastStartChecks, withoutLastStarts } from '../verdict/last-starts';
import { judgeGate } from '../verdict/gate';
import { machineDifferencesOf } from './machine-summaries';
import { notesOf } from './notes';
import { compareWatched, isOfRequests } from '../verdict/watched';
import { failureSentences } from './sentences';
import type { Analysis, ArmSummary, Comparison, Findings, InvalidTrial } from './types';

const BUSY_CPU_DOUBT =
  ' Do not rely on this: other programs wanted the same CPUs, and more workers win a larger share of those. Repeat it on a quiet machine.';

/** Everything that a journal says. It needs no lab, and the same journal always gives the same answer. */
export function analyse(journal: Results): Analysis {
  const results = withoutLastStarts(journal);
  const { at, command, design, testbed, version } = results.experiment;
  const history = History.of(results);
  const arms = history.phases.flatMap((phase) => phase.arms.map((arm) => summariseArm(arm, phase, history)));
  const comparisons = history.phases.flatMap((phase) => comparePhase(phase, history));
  const judged = history.judgedPhase();
  const watched = judged && design.watch && compareWatched(judged, history);
  const { kind, title, margin, rounds, seed, protocol, gate } = design;
  const explained = history.phase(typeOf(design).explainedPhase ?? '');
  const measured: Findings = {
    format: 1,
    kind,
    title,
    dir: results.dir,
    command: shellCommand(['tunelab', ...command]),
    version,
    startedAt: at,
    finished: results.finished,
    valid: isValid(arms, comparisons),
    lab: testbed.lab,
    hosts: testbed.hosts,
    ...(testbed.lab.servers && { machineDifferences: machineDifferencesOf(testbed, history) }),
    method: {
      metric: judged ? metricFor(judged, history) : 'throughput',
      margin,
      rounds: judged?.stopping ? history.roundsBegun(judged.name) : rounds,
      trials: trialMethodOf(results),
      ...scheduleSummary(history),
      stoppedBy: stopOf(judged, history, results.finished),
      seed,
      protocol,
      gate,
      ...(design.profile && { profile: true }),
    },
    arms,
    comparisons,
    ...(explained && { causes: results.finished ? causesOf(explained, history) : [] }),
    ...(watched && {
      routeComparisons: watched.filter(isOfRequests),
      watchedComparisons: watched.filter((each) => !isOfRequests(each)),
    }),
    ...(judged &&
      gate &&
      results.finished && { gate: judgeGate(judged, history, lastStartChecks(History.of(journal))) }),
    invalidTrials: invalidTrialsOf(results),
  };
  const type = typeOf(design);
  const outcome = results.finished ? (results.outcome ?? type.outcome?.(design, history)) : undefined;
  const findings = { ...measured, ...type.summarise?.(design, history, measured, outcome) };
  return { ...findings, answer: answerOf(findings, history), ...notesOf(findings, results, history) };
}

function answerOf(findings: Findings, history: History): string {
  if (!findings.finished) return 'The experiment is unfinished, so it has no answer yet.';
  if (findings.arms.every((arm) => arm.points.length === 0) && findings.invalidTrials.length > 0) {
    return ['No trial was valid.', ...failureSentences(findings.arms).slice(0, 1)].join(' ');
  }
  const answer = typeOf(findings).answer(findings) + (knobsCompetedForCpu(history) ? BUSY_CPU_DOUBT : '');
  return findings.lab.emulated ? `Emulated, so not a measurement: ${answer}` : answer;
}

function stopOf(
  phase: Phase | undefined,
  history: History,
  finished: boolean,
): Findings['method']['stoppedBy'] {
  if (!finished) return 'interruption';
  return phase?.stopping ? (limitReached(phase, history) ?? 'decided') : 'rounds';
}

function trialMethodOf({ trials }: Results): Findings['method']['trials'] {
  const counted = trials.filter(({ scored, result }) => scored && result.valid);
  const [only = 'whole', other] = new Set(counted.map(({ result }) => result.method?.kind ?? 'whole'));
  return other ? 'mixed' : only;
}

function scheduleSummary(
  history: History,
): Pick<Findings['method'], 'warmupSeconds' | 'horizonSeconds' | 'longSamples' | 'sideBySide'> {
  const phase = history.judgedPhase();
  const schedules = history.trials.flatMap(
    ({ scored, result }) => (scored && result.valid && result.method?.schedule) || [],
  );
  const horizonSeconds = schedules.findLast((schedule) => schedule.horizonSeconds)?.horizonSeconds;
  return schedules.length === 0
    ? {}
    : {
        warmupSeconds: schedules[0]!.warmupSeconds,
        sideBySide: schedules.some(({ sideBySideSeconds }) => sideBySideSeconds > 0),
        ...(horizonSeconds && { horizonSeconds }),
        ...(phase && history.isLong(phase.name) && { longSamples: history.scored(phase.arms[0]!.id).length }),
      };
}

function isValid(arms: readonly ArmSummary[], comparisons: readonly Comparison[]): boolean {
  const wanted = arms.filter((arm) => !arm.stage?.needs);
  return (
    wanted.length > 0 &&
    wanted.every((arm) => arm.points.length > 0) &&
    comparisons.every(({ verdict }) => verdict !== 'invalid')
  );
}

function invalidTrialsOf({ trials }: Results): InvalidTrial[] {
  return trials
    .filter((trial) => !trial.result.valid)
    .map(({ number, arm, round, attempt, result }) => ({
      trial: number,
      arm,
      round,
      attempt,
      problems: result.problems,
    }));
}

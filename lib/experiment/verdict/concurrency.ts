// A gate's last check. Few connections make turns quick, but hide a smaller pool, or a limit, above that number.
import { isPaced } from '../../measure/network';
import type { Pace } from '../../measure/schedule';
import { latenciesOf } from '../analysis/latency';
import { routeNames } from '../analysis/route-summaries';
import { figure } from '../analysis/sentences';
import type { Arm, Contrast, Design, Phase } from '../design';
import type { History } from '../history';
import type { Results, TrialRecord } from '../journal/records';
import { type Metric, metricOf, METRICS } from '../metrics';
import { changedAnswers } from './answers';
import { secondsUsed } from './budget';
import { completeRounds } from './pairs';
import type { Check } from './side-effects';
import { CLEAR_GAIN } from './watched';

const CONCURRENCY = 'concurrency';
/** A loss counts once this many starts in a row have shown it, and one start without it ends the check. */
const STARTS = 3;

interface Question {
  readonly metric: Metric;
  readonly route?: string;
  /** Beyond the worst of the gate's own short starts, which show both the noise and what a cold server costs. */
  readonly allowed: number;
  /** In the metric's unit. */
  readonly least?: number;
}

const QUESTIONS: readonly Question[] = [
  { metric: 'throughput', allowed: 0.15 },
  { metric: 'cpu', allowed: 0.1 },
  { metric: 'memory', allowed: 0.5, least: 5e7 },
];
const SLOWER_ROUTE: Question = { metric: 'p50', allowed: 1, least: 10_000 };
/** The longest queue, at the base's rate. One that waits for no CPU may well answer faster when asked more. */
const QUEUE_SECONDS = { cpuBound: 0.25, waiting: 2 };
/** With fewer times the gate's connections, there is nothing new to see. */
const LEAST_GROWTH = 2;

const idOf = (arm: string): string => `${CONCURRENCY}/${arm}`;
const gateArmOf = (arm: string): string => arm.slice(idOf('').length);

const shortStartsOf = (arm: string, history: History): TrialRecord[] =>
  history.valid(arm).filter(({ roundKind }) => !roundKind);

export function mayCheckConcurrency({ watch }: Design, [base]: readonly Arm[]): boolean {
  const { shape } = base!.spec;
  return !shape.rate && !isPaced(shape) && (watch?.mostConnections ?? 0) >= LEAST_GROWTH * shape.connections;
}

/** What follows a gate that has passed so far. Null where its servers are too slow for many more connections. */
export function concurrencyPhase(gate: Phase, history: History): Phase | null {
  const paceOf = ({ id }: Arm): Pace | undefined => shortStartsOf(id, history).at(-1)?.result.pace;
  const [base, usual] = [paceOf(gate.arms[0]!), gate.arms[0]!.spec.shape.connections];
  if (!base) return null;
  const queued = base.requestsPerSecond * QUEUE_SECONDS[base.isCpuBound ? 'cpuBound' : 'waiting'];
  const connections = Math.min(history.design.watch!.mostConnections!, Math.floor(queued));
  if (connections < LEAST_GROWTH * usual) return null;
  const withQueue = (pace?: Pace): Pace | undefined =>
    pace?.isCpuBound ? { ...pace, slowestSeconds: (pace.slowestSeconds * connections) / usual } : pace;
  return {
    name: CONCURRENCY,
    rounds: STARTS,
    stopping: gate.stopping && {
      budgetSeconds: gate.stopping.budgetSeconds - secondsUsed([gate], history),
      leastRounds: gate.stopping.leastRounds ? STARTS : 1,
    },
    readBack: false,
    metric: 'cpu',
    arms: gate.arms.map((arm) => ({
      id: idOf(arm.id),
      label: `${arm.label} on ${connections} connections`,
      spec: { ...arm.spec, shape: { ...arm.spec.shape, connections } },
      pace: withQueue(paceOf(arm)),
    })),
    contrasts: gate.contrasts.map((each) => ({ ...each, from: idOf(each.from), to: idOf(each.to) })),
  };
}

/** Its few starts answer one question, and belong in no table of figures. */
export function withoutConcurrency(results: Results): Results {
  return {
    ...results,
    phases: results.phases.filter(({ name }) => name !== CONCURRENCY),
    trials: results.trials.filter(({ phase }) => phase !== CONCURRENCY),
  };
}

export const isConcurrencySettled = (phase: Phase, history: History): boolean =>
  phase.name === CONCURRENCY &&
  (changedAnswers(phase, history).length > 0 ||
    phase.contrasts.every((contrast) => lossesOf(contrast, history).includes(undefined)));

export function concurrencyChecks(history: History): Check[] {
  const phase = history.phase(CONCURRENCY);
  if (!phase) return [];
  const { connections } = phase.arms[0]!.spec.shape;
  const failed = (reason: string): Check => ({
    status: 3,
    reason: `${reason} If it never gets so many, give --connections.`,
  });
  const checkOf = (contrast: Contrast): Check => {
    const losses = lossesOf(contrast, history);
    const loss = `${phase.arms.find(({ id }) => id === contrast.to)!.label} ${losses.at(-1)}`;
    if (losses.length > 0 && !losses.includes(undefined))
      return losses.length >= STARTS
        ? failed(`In ${STARTS} starts of ${STARTS}, ${loss}`)
        : { status: 4, reason: `${loss} Too few starts have confirmed that.` };
    const [problem] = history.attempts(contrast.from).at(-1)?.result.problems ?? [];
    const reason =
      losses.length > 0 && !problem
        ? `A start on ${connections} connections showed no large loss.`
        : `It could not be compared with the base on ${connections} connections. ${problem?.symptom ?? ''}`;
    return { status: 0, reason: reason.trim() };
  };
  return [...changedAnswers(phase, history).map(failed), ...phase.contrasts.map(checkOf)];
}

/** For each start that the lab did not spoil: the end of a sentence on how the change did worse, if it did. */
function lossesOf(contrast: Contrast, history: History): (string | undefined)[] {
  const own = (arm: string): TrialRecord[] => [...history.valid(arm), ...history.failures(arm)];
  const earlier = completeRounds(
    { ...contrast, from: gateArmOf(contrast.from), to: gateArmOf(contrast.to) },
    (arm) => shortStartsOf(arm, history),
  );
  return completeRounds(contrast, own).map((pair) => {
    const [from, to] = pair as [TrialRecord, TrialRecord];
    if (!from.result.valid) return undefined;
    if (!to.result.valid) return `fails where the base does not: ${to.result.problems[0]!.symptom}`;
    const worse = questionsOf(pair, history).find(({ metric, route, allowed, least = 0 }) => {
      const [before, after] = levelsIn(pair, metric, route);
      const worst = Math.max(1, ...earlier.map((trials) => timesWorse(trials, metric, route)));
      return timesWorse(pair, metric, route) > (1 + allowed) * worst && Math.abs(after - before) > least;
    });
    if (!worse) return undefined;
    const { metric, route } = worse;
    const [before, after] = levelsIn(pair, metric, route).map((level) => figure(metric, level));
    return `is worse: its ${METRICS[metric].label}${route ? ` at ${route}` : ''} is ${after} against ${before}.`;
  });
}

function questionsOf(pair: readonly TrialRecord[], { design }: History): Question[] {
  const isFaster = timesWorse(pair, 'throughput') < 1 / CLEAR_GAIN;
  // A faster server queues more at its slowest route.
  const routes = isFaster ? [] : routeNames(pair).map((route) => ({ ...SLOWER_ROUTE, route }));
  return [...QUESTIONS, ...routes].map((each) => ({
    ...each,
    allowed: Math.max(each.allowed, design.watch?.figures?.[each.metric] ?? 0),
  }));
}

function levelsIn(pair: readonly TrialRecord[], metric: Metric, route?: string): [number, number] {
  const [before, after] = pair.map((trial) =>
    route === undefined ? metricOf(trial.result, metric) : latenciesOf(trial, route)?.latencyUs.p50,
  );
  return [before ?? NaN, after ?? NaN];
}

function timesWorse(pair: readonly TrialRecord[], metric: Metric, route?: string): number {
  const [before, after] = levelsIn(pair, metric, route);
  return (METRICS[metric].higherIsBetter ? before / after : after / before) || 1;
}

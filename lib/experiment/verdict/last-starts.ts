// A gate's last starts, under other loads. Few connections make turns quick, but hide a smaller pool, or a limit, above
// that number. Half of a small machine's CPUs hide a lock, or fewer workers. And a faster server's extra load hides a new queue.
import { isPaced } from '../../measure/network';
import type { Pace } from '../../measure/schedule';
import { valuesOf } from '../analysis/arms';
import { latenciesOf } from '../analysis/latency';
import { routeNames } from '../analysis/route-summaries';
import { figure, whole } from '../analysis/sentences';
import type { Arm, Contrast, Design, Phase } from '../design';
import type { History } from '../history';
import type { Results, TrialRecord } from '../journal/records';
import { type Metric, metricOf, METRICS } from '../metrics';
import { changedAnswers } from './answers';
import { secondsUsed } from './budget';
import { busyCpusOf, completeRounds, estimateOf } from './pairs';
import type { Check } from './side-effects';
import { CLEAR_GAIN, isBusier } from './watched';

const CONCURRENCY = 'concurrency';
/** On all CPUs alone, for a base that cannot take more connections. */
const PARALLELISM = 'parallelism';
const EQUAL_RATE = 'equal-rate';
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
/** The rate leaves the base no queue to speak of, and no request waits for a connection. */
const AT_EQUAL_RATE = {
  shareOfBase: 0.7,
  timesConnections: 2,
  route: { metric: 'p50', allowed: 0.25, least: 2000 },
} as const;
/** The longest queue, at the base's rate. One that waits for no CPU may well answer faster when asked more. */
const QUEUE_SECONDS = { cpuBound: 0.25, waiting: 2 };
/** With fewer times the gate's connections, there is nothing new to see. */
const LEAST_GROWTH = 2;
/** A load that takes less than this share of the server's CPU time leaves it most of the clients' CPUs. */
const LIGHT_LOAD = 0.25;

const isCheck = (phase: string): boolean => [CONCURRENCY, PARALLELISM, EQUAL_RATE].includes(phase);
const gateArmOf = (arm: string): string => arm.slice(arm.indexOf('/') + 1);

const shortStartsOf = (arm: string, history: History): TrialRecord[] =>
  history.valid(arm).filter(({ roundKind }) => !roundKind);

export function mayCheckConcurrency({ watch }: Design, [base]: readonly Arm[]): boolean {
  const { shape } = base!.spec;
  return !shape.rate && !isPaced(shape) && (watch?.mostConnections ?? 0) >= LEAST_GROWTH * shape.connections;
}

/** What follows a gate that has passed so far. Null where there is nothing more to see. */
export function lastStartsPhase(gate: Phase, history: History): Phase | null {
  return (gate.reservesRound ? concurrencyPhase(gate, history) : null) ?? equalRatePhase(gate, history);
}

/** The routes that were let off a longer wait, since the change's load was heavier. */
function queuedRoutes(contrast: Contrast, history: History): string[] {
  if (!isBusier(contrast, history)) return [];
  const { allowed } = AT_EQUAL_RATE.route;
  const margin = Math.max(allowed, history.design.watch?.margins?.p50 ?? Infinity);
  return routeNames(history.scored(contrast.from).slice(0, 1)).filter(
    (route) => estimateOf(contrast, 'p50', history, route).mean > Math.log1p(margin),
  );
}

function equalRatePhase(gate: Phase, history: History): Phase | null {
  const { id, spec } = gate.arms[0]!;
  // Real hosts have a limit on their time, in which no round is reserved for this.
  if (history.phases.at(-1)!.name === EQUAL_RATE || isPaced(spec.shape) || !history.lab.sharedKernel)
    return null;
  if (gate.contrasts.every((contrast) => queuedRoutes(contrast, history).length === 0)) return null;
  const rate = Math.ceil(AT_EQUAL_RATE.shareOfBase * Math.min(...valuesOf(history.scored(id), 'throughput')));
  const connections = AT_EQUAL_RATE.timesConnections * spec.shape.connections;
  return checkPhase(EQUAL_RATE, { connections, rate }, gate, history);
}

function concurrencyPhase(gate: Phase, history: History): Phase | null {
  const { id, spec } = gate.arms[0]!;
  const { pace, cpuUsPerRequest: cost } = shortStartsOf(id, history).at(-1)?.result ?? {};
  if (!pace) return null;
  const { mostConnections, mayUseAllCpus } = history.design.watch!;
  const usual = spec.shape.connections;
  const onAllCpus =
    (mayUseAllCpus && pace.isCpuBound && cost && cost.client < LIGHT_LOAD * cost.server) || undefined;
  const queued = pace.requestsPerSecond * QUEUE_SECONDS[pace.isCpuBound ? 'cpuBound' : 'waiting'];
  const most = Math.min(mostConnections!, Math.floor(queued));
  const last = history.phases.at(-1)!;
  if (last === gate && most >= LEAST_GROWTH * usual)
    return checkPhase(CONCURRENCY, { connections: most, onAllCpus }, gate, history);
  const isUnseen =
    last === gate || (last.name === CONCURRENCY && history.failures(last.arms[0]!.id).length > 0);
  return onAllCpus && isUnseen
    ? checkPhase(PARALLELISM, { connections: usual, onAllCpus }, gate, history)
    : null;
}

interface Setting {
  readonly connections: number;
  readonly rate?: number;
  readonly onAllCpus?: boolean;
}

const describe = ({ connections, rate, onAllCpus }: Setting): string =>
  rate ? `at ${whole(rate)} req/s` : `on ${connections} connections${onAllCpus ? ' and all CPUs' : ''}`;

function checkPhase(name: string, setting: Setting, gate: Phase, history: History): Phase {
  const { connections, rate, onAllCpus } = setting;
  const idOf = (arm: string): string => `${name}/${arm}`;
  const paceOf = ({ id, spec }: Arm): Pace | undefined => {
    const pace = shortStartsOf(id, history).at(-1)?.result.pace;
    if (pace && rate) return { ...pace, requestsPerSecond: rate, isCpuBound: false };
    const queue = connections / spec.shape.connections;
    return pace?.isCpuBound ? { ...pace, slowestSeconds: pace.slowestSeconds * queue } : pace;
  };
  return {
    name,
    rounds: STARTS,
    stopping: gate.stopping && {
      budgetSeconds: gate.stopping.budgetSeconds - secondsUsed(history.phases, history),
      leastRounds: gate.stopping.leastRounds ? STARTS : 1,
    },
    readBack: false,
    metric: 'cpu',
    arms: gate.arms.map((arm) => ({
      id: idOf(arm.id),
      label: `${arm.label} ${describe(setting)}`,
      spec: { ...arm.spec, shape: { ...arm.spec.shape, connections, rate }, ...(onAllCpus && { onAllCpus }) },
      pace: paceOf(arm),
    })),
    contrasts: gate.contrasts.map((each) => ({ ...each, from: idOf(each.from), to: idOf(each.to) })),
  };
}

/** Its few starts answer one question, and belong in no table of figures. */
export function withoutLastStarts(results: Results): Results {
  return {
    ...results,
    phases: results.phases.filter(({ name }) => !isCheck(name)),
    trials: results.trials.filter(({ phase }) => !isCheck(phase)),
  };
}

export const areLastStartsSettled = (phase: Phase, history: History): boolean =>
  isCheck(phase.name) &&
  (changedAnswers(phase, history).length > 0 ||
    phase.contrasts.every((contrast) => lossesOf(contrast, history).includes(undefined)));

export const lastStartChecks = (history: History): Check[] =>
  history.phases.filter(({ name }) => isCheck(name)).flatMap((phase) => checksOf(phase, history));

function checksOf(phase: Phase, history: History): Check[] {
  const { shape, onAllCpus } = phase.arms[0]!.spec;
  const setting = describe({ ...shape, onAllCpus });
  const advice = onAllCpus ? '--connections or --server-cpus' : '--connections';
  const failed = (reason: string): Check => ({
    status: 3,
    reason: shape.rate ? reason : `${reason} If it never gets so many, give ${advice}.`,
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
        ? `A start ${setting} showed no large loss.${onAllCpus ? busyCpusSentence(contrast, history) : ''}`
        : `It could not be compared with the base ${setting}. ${problem?.symptom ?? ''}`;
    return { status: 0, reason: reason.trim() };
  };
  return [...changedAnswers(phase, history).map(failed), ...phase.contrasts.map(checkOf)];
}

/** Other programs, or a base with one thread, can leave nothing to see. */
function busyCpusSentence({ from }: Contrast, history: History): string {
  return ` The base kept ${busyCpusOf(history.valid(from).at(-1)!).toFixed(1)} CPUs busy.`;
}

/** For each start that the lab did not spoil: the end of a sentence on how the change did worse, if it did. */
function lossesOf(contrast: Contrast, history: History): (string | undefined)[] {
  const own = (arm: string): TrialRecord[] => [...history.valid(arm), ...history.failures(arm)];
  const ofGate = { ...contrast, from: gateArmOf(contrast.from), to: gateArmOf(contrast.to) };
  const isAtEqualRate = contrast.to.startsWith(EQUAL_RATE);
  const earlier = isAtEqualRate ? [] : completeRounds(ofGate, (arm) => shortStartsOf(arm, history));
  return completeRounds(contrast, own).map((pair) => {
    const [from, to] = pair as [TrialRecord, TrialRecord];
    if (!from.result.valid) return undefined;
    if (!to.result.valid) return `fails where the base does not: ${to.result.problems[0]!.symptom}`;
    const questions: Question[] = isAtEqualRate
      ? queuedRoutes(ofGate, history).map((route) => ({ ...AT_EQUAL_RATE.route, route }))
      : questionsOf(pair, history);
    const worse = questions.find(({ metric, route, allowed, least = 0 }) => {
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
  const speedUp = 1 / timesWorse(pair, 'throughput');
  const isFaster = speedUp > CLEAR_GAIN;
  // A faster server queues more at its slowest route.
  const routes = isFaster ? [] : routeNames(pair).map((route) => ({ ...SLOWER_ROUTE, route }));
  // More workers cost CPU time and memory, and are worth what they answer more.
  const worth = isFaster ? speedUp : 1;
  return [...QUESTIONS, ...routes].map((each) => ({
    ...each,
    allowed: worth * (1 + Math.max(each.allowed, design.watch?.figures?.[each.metric] ?? 0)) - 1,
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

import { sum } from '../../common/sum';
import { failuresOf, valuesOf } from '../analysis/arms';
import { latenciesOf, type PooledLatency, poolLatency } from '../analysis/latency';
import {
  bytes,
  changeOf,
  failureSentence,
  figure,
  percentage,
  time,
  verdictSentence,
} from '../analysis/sentences';
import type { Failures, Gate, JudgedContrast, RouteComparison } from '../analysis/types';
import type { Phase, RouteSlo } from '../design';
import type { History } from '../history';
import type { TrialRecord } from '../journal/records';
import { isPercentile, type Metric, METRICS, requestsNeededFor } from '../metrics';
import { gateStatus, isLoss, type Judgement, median, ratioOf, rulesOutLoss } from '../statistics';
import { isUsualTimeUp } from './budget';
import { judgePhase } from './comparisons';
import { estimateOf } from './pairs';
import { type Check, sideEffects } from './side-effects';
import { usualStartChecks } from './usual-start';
import { compareWatched, isOfRequests, levelsOf } from './watched';

/** A server that fails one start in three gets through this many about once in 400 runs. Slow starts get fewer. */
const LEAST_ROUNDS_TO_PASS = 15;
/** A gate does not pass early until it has ruled out this much growth in each route's median, and in the whole tail. */
const ROUTE_GROWTH_TO_RULE_OUT = 0.25;
/** Nor until each limit's percentile has this many samples beyond it. */
const SAMPLES_BEYOND_LIMIT = 10;
/** A figure that looks this many margins worse is not waved through for lack of proof. */
const SUSPICIOUS_MARGINS = 3;
/** An early interval reaches about four standard errors each way. */
const STANDARD_ERROR_SHARE = 1 / 4;
const OUTCOMES = { 0: 'passed', 1: 'failed', 3: 'failed', 4: 'undecided' } as const;
const BY_WEIGHT = [1, 3, 4, 0] as const;

/** `later` are the checks of another phase. */
export function judgeGate(phase: Phase, history: History, later: readonly Check[] = []): Gate {
  const watched = compareWatched(phase, history);
  // Such an arm leaves nothing to compare, and its failures are the whole reason.
  const hasOnlyFailed = (arm: string): boolean =>
    history.scored(arm).length === 0 && history.failures(arm).length > 0;
  const checks = [
    ...failureChecks(phase, history),
    ...sideEffects(phase, history),
    ...judgePhase(phase, history)
      .filter(({ from, to }) => !hasOnlyFailed(from) && !hasOnlyFailed(to))
      .map((judged) => usualStartChecks(judged, history)[0] ?? metricCheck(judged, history)),
    ...limitsOf(phase, history).map(({ arm, limit }) => limitCheck(arm, limit, phase, history)),
    ...memoryLimitChecks(phase, history),
    ...oneForEachRoute(watched.filter(({ verdict }) => verdict === 'worse')).map((lost) =>
      lossCheck(lost, history),
    ),
    ...horizonChecks(phase, history),
    ...later,
    ...openChecks(watched.filter(isOpen), history),
  ].toSorted((a, b) => BY_WEIGHT.indexOf(a.status) - BY_WEIGHT.indexOf(b.status));
  const status = checks[0]?.status ?? 0;
  const reasons = checks
    .filter((check) => OUTCOMES[check.status] === OUTCOMES[status])
    .map(({ reason }) => reason);
  return { status, outcome: OUTCOMES[status], reasons };
}

/** Whether it has failed for good, with figures that are worth quoting. */
export function isGateLost(
  phase: Phase,
  history: History,
  isSized: (judged: JudgedContrast) => boolean,
): boolean {
  const isLost = (each: JudgedContrast): boolean =>
    Boolean(each.failures?.to || failedReadBack(each.to, history)) ||
    (isWellBeyond(history.design.margin, each) && isSized(each)) ||
    usualStartChecks(each, history).length > 0;
  return (
    judgePhase(phase, history).some(isLost) ||
    sideEffects(phase, history).some(({ status }) => status === 3) ||
    compareWatched(phase, history).some((each) => isWellBeyond(each.margin, each) && isSized(each))
  );
}

/** Whether more short rounds would be wasted. */
export function canPassEarly(phase: Phase, history: History): boolean {
  return (
    (history.roundsBegun(phase.name) >= LEAST_ROUNDS_TO_PASS ||
      history.isLong(phase.name) ||
      isUsualTimeUp(phase, history)) &&
    judgePhase(phase, history).every(({ lossRuledOut }) => lossRuledOut) &&
    !compareWatched(phase, history).some(isOpen) &&
    limitsOf(phase, history).every(({ arm, limit: { route = null, percentile } }) => {
      const requests = sum(history.scored(arm).map((trial) => latenciesOf(trial, route)?.requests ?? 0));
      return requests >= requestsNeededFor(percentile, SAMPLES_BEYOND_LIMIT);
    })
  );
}

/**
 * The last margin would let some real losses through, so while there is time only half of its slack is given.
 * Nor does a gate with time left stop at a loss that is only likely, or at a rate that looks worse.
 */
export function wantsOvertime(phase: Phase, history: History): boolean {
  const { margin, watch } = history.design;
  if (!watch?.lastMargin) return false;
  const halfway = (margin + watch.lastMargin) / 2;
  const unproven = compareWatched(phase, history).filter((each) => each.verdict !== 'worse' && isOpen(each));
  return (
    unproven.some((each) => each.metric === 'throughput' && looksWorse(each)) ||
    openChecks(unproven, history).some(({ status }) => status === 4) ||
    judgePhase(phase, history).some(
      (each) =>
        each.verdict === 'inconclusive' && !each.lossRuledOut && !allStartsRuleOut(halfway, each, history),
    )
  );
}

/** Whether a gate that has had enough long rounds for a last look should have another. */
export function wantsLongRound(phase: Phase, history: History): boolean {
  const isSuspect = (each: RouteComparison): boolean => looksWorse(each) || hidesCapacity(each, history);
  const isNarrowLoss = (each: JudgedContrast): boolean =>
    each.verdict === 'worse' && !isWellBeyond(history.design.margin, each);
  return (
    wantsOvertime(phase, history) ||
    judgePhase(phase, history).some(isNarrowLoss) ||
    compareWatched(phase, history).some(isSuspect)
  );
}

/** A clear loss may still prove smaller than the margin, so it must exceed that by about a standard error. */
export function isWellBeyond(
  margin: number,
  { verdict, ratio, low, high, metric }: Judgement & { readonly metric: Metric },
): boolean {
  if (verdict !== 'worse' || ratio === null || low === null || high === null) return false;
  const step = (high / ratio) ** STANDARD_ERROR_SHARE;
  return [ratio / step, ratio * step].every((each) => isLoss(each, { ...METRICS[metric], margin }));
}

/** A base that fails is named, but does not stop a change that may be the fix. */
function failureChecks({ arms, contrasts }: Phase, history: History): Check[] {
  return arms.flatMap(({ id, label }) => {
    const failures = failuresOf(id, history) ?? failedReadBack(id, history);
    if (!failures) return [];
    const status = history.scored(id).length === 0 ? 1 : contrasts.some(({ to }) => to === id) ? 3 : 0;
    return { status, reason: failureSentence(label, failures) };
  });
}

/** Reading back starts the server too, and good trials afterwards do not erase a failure there. */
function failedReadBack(arm: string, history: History): Failures | null {
  const problem = history.readBack(arm)?.problems.find(({ blame }) => blame === 'arm');
  const starts = 1 + history.attempts(arm).filter(({ scored }) => scored).length;
  return problem ? { count: 1, starts, symptom: problem.symptom } : null;
}

/** Long starts are no samples, but a pass for lack of time must not overlook them. */
function allStartsRuleOut(margin: number, judged: JudgedContrast, history: History): boolean {
  const allStarts = (arm: string): TrialRecord[] => [
    ...new Set([...history.scored(arm), ...history.watched(arm)]),
  ];
  return [judged, ratioOf(estimateOf(judged, judged.metric, history, null, allStarts))].every((interval) =>
    rulesOutLoss(interval, { ...METRICS[judged.metric], margin }),
  );
}

function metricCheck(judged: JudgedContrast, history: History): Check {
  const { margin, watch } = history.design;
  const last = watch?.lastMargin ?? margin;
  const isSettled = judged.verdict === 'inconclusive' && allStartsRuleOut(last, judged, history);
  const status = isSettled ? 0 : gateStatus([judged]);
  if (status !== 0) return { status, reason: verdictSentence(judged) };
  const loss = percentage(judged.lossRuledOut ? margin : last);
  return { status, reason: `${judged.label}: any loss is under ${loss}, with ${changeOf(judged)}.` };
}

function horizonChecks({ horizonSeconds, contrasts, arms }: Phase, history: History): Check[] {
  if (!horizonSeconds) return [];
  const { connections } = arms[0]!.spec.shape;
  if (contrasts.every(({ from, to }) => history.watched(from).length > 0 && history.watched(to).length > 0))
    return [
      {
        status: 0,
        reason: `It was steady through ${horizonSeconds} s of continuous load on ${connections} connections.`,
      },
    ];
  return [{ status: 4, reason: `No trial under ${horizonSeconds} s of continuous load was valid.` }];
}

/** Where a route has several figures, they say the same. Its single requests say it most plainly. */
function oneForEachRoute(comparisons: readonly RouteComparison[]): RouteComparison[] {
  const keyOf = (each: RouteComparison): string =>
    `${each.to} ${isOfRequests(each) ? `/${each.route}` : each.metric}`;
  const plainestLast = comparisons.toSorted((a, b) => Number(a.single ?? 0) - Number(b.single ?? 0));
  return [...new Map(plainestLast.map((each) => [keyOf(each), each])).values()];
}

function lossCheck(comparison: RouteComparison, history: History): Check {
  const { route, metric, label, single, margin } = comparison;
  const [before, after] = levelsOf(comparison, history).map((level) => figure(metric, level));
  const size = `That is ${changeOf(comparison)}, and ${percentage(Number(margin.toPrecision(3)))} is allowed.`;
  if (!isOfRequests(comparison))
    return { status: 3, reason: `${label}: ${METRICS[metric].label} is ${after} against ${before}. ${size}` };
  const what = route === null ? 'requests are' : `${route} is`;
  const how = single ? ' when sent one at a time' : '';
  return {
    status: 3,
    reason: `${label}: ${what} slower, with a ${isPercentile(metric) ? metric : METRICS[metric].label} of ${after} against ${before}${how}. ${size}`,
  };
}

const looksWorse = ({ metric, ratio, margin }: RouteComparison): boolean =>
  ratio !== null && isLoss(ratio, { ...METRICS[metric], margin });

const looksBetter = (comparison: RouteComparison): boolean =>
  comparison.ratio !== null && looksWorse({ ...comparison, ratio: 1 / comparison.ratio });

/** Whether it may yet prove worse. A tail has few samples, so one route's counts only while it looks worse. */
function isOpen(comparison: RouteComparison): boolean {
  const { metric, route, margin, single, pairs } = comparison;
  if (looksWorse(comparison)) return true;
  const growth = { ...METRICS[metric], margin: Math.max(margin, ROUTE_GROWTH_TO_RULE_OUT) };
  const hasSamples = isOfRequests(comparison)
    ? !single && (metric === 'p50' || route === null)
    : metric !== 'max' && pairs > 0;
  return hasSamples && !rulesOutLoss(comparison, growth);
}

/** Of the many percentiles some look worse by chance, so they need more. */
function isLikelyLoss(comparison: RouteComparison): boolean {
  const { metric, ratio, low, high, margin } = comparison;
  const isOver = (value: number | null, allowed: number): boolean =>
    value !== null && isLoss(value, { ...METRICS[metric], margin: allowed });
  const isAllOver = (allowed: number): boolean => isOver(low, allowed) && isOver(high, allowed);
  return isOfRequests(comparison) && metric !== 'max'
    ? isAllOver(margin)
    : isOver(ratio, SUSPICIOUS_MARGINS * margin) || (isOver(ratio, margin) && isAllOver(0));
}

/** Equal CPU per request says nothing of a server that waits for a pool or a lock. */
function hidesCapacity(comparison: RouteComparison, history: History): boolean {
  const { metric, to, margin } = comparison;
  return (
    metric === 'throughput' &&
    history.scored(to).at(-1)?.result.pace?.isCpuBound === false &&
    !rulesOutLoss(comparison, { ...METRICS[metric], margin: Math.max(margin, ROUTE_GROWTH_TO_RULE_OUT) })
  );
}

/** A rare route must not keep the gate from ever passing, so unless a loss is likely it is only named. */
function openChecks(open: readonly RouteComparison[], history: History): Check[] {
  const capacity = open.find((each) => hidesCapacity(each, history));
  if (capacity) {
    const reason = `CPU time is not what limits this server, and a large loss is not ruled out: ${changeOf(capacity)}.`;
    return [{ status: 4, reason }];
  }
  const likely = open.filter(isLikelyLoss);
  const [status, state] =
    likely.length > 0
      ? ([4, 'likely, but not proven'] as const)
      : ([0, 'neither shown nor ruled out'] as const);
  const named = likely.length > 0 ? likely : open.filter((each) => !looksBetter(each));
  return oneForEachRoute(named).map((each) => {
    const what = isOfRequests(each) ? `A slowdown of ${each.route ?? 'all requests'}` : 'A loss';
    return { status, reason: `${what} is ${state}: ${changeOf(each)}.` };
  });
}

function memoryLimitChecks({ arms, contrasts }: Phase, history: History): Check[] {
  return contrasts.flatMap(({ to }) =>
    (history.design.watch?.memoryLimits ?? []).flatMap(({ metric, limitBytes }): Check[] => {
      const watched = history.watched(to);
      const value = median(valuesOf(watched.length > 0 ? watched : history.scored(to), metric));
      const what = `${arms.find(({ id }) => id === to)?.label}: ${METRICS[metric].label} is ${bytes(value)}`;
      const isOver = value > limitBytes;
      return value
        ? [
            {
              status: isOver ? 3 : 0,
              reason: `${what}, ${isOver ? 'over' : 'within'} its limit of ${bytes(limitBytes)}.`,
            },
          ]
        : [];
    }),
  );
}

function limitsOf({ contrasts }: Phase, { design }: History): { arm: string; limit: RouteSlo }[] {
  return contrasts.flatMap(({ to }) => (design.watch?.limits ?? []).map((limit) => ({ arm: to, limit })));
}

function limitCheck(
  arm: string,
  { route, percentile, limitUs }: RouteSlo,
  { arms, contrasts }: Phase,
  history: History,
): Check {
  const latencyOf = (id: string): PooledLatency => poolLatency(history.scored(id), route ?? null);
  const { requests, estimate } = latencyOf(arm);
  const value = requests >= requestsNeededFor(percentile, 1) ? estimate(percentile) : null;
  const what = `${arms.find(({ id }) => id === arm)?.label}: the ${percentile}${route ? ` of ${route}` : ''}`;
  if (value === null) {
    return {
      status: 4,
      reason: `${what} cannot be checked from ${requests} requests. Raise --budget or --rate.`,
    };
  }
  const isOver = value > limitUs;
  const reason = `${what} is ${time(value)}, ${isOver ? 'over' : 'within'} its limit of ${time(limitUs)}.`;
  if (!isOver) return { status: 0, reason };
  const before = latencyOf(contrasts.find(({ to }) => to === arm)!.from).estimate(percentile) ?? 0;
  const alsoBefore = ` The base is over it too, at ${time(before)}: lower the load, or raise the limit.`;
  return { status: 3, reason: before > limitUs ? reason + alsoBefore : reason };
}

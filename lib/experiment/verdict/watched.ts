// The figures that a gate watches beside its metric, as one family of questions.
import { sum } from '../../common/sum';
import { figureIn, poolLatency, type Route } from '../analysis/latency';
import { routeNames } from '../analysis/route-summaries';
import type { RouteComparison } from '../analysis/types';
import type { Contrast, Phase } from '../design';
import type { History } from '../history';
import { isPercentile, type Metric, METRIC_NAMES, METRICS, type Percentile, PERCENTILES } from '../metrics';
import { geometricMean, isLoss, judgeFamily, rulesOutLoss } from '../statistics';
import { lookAt } from './budget';
import { metricFor } from './choice-of-metric';
import { METRIC_SHARE } from './comparisons';
import { allowedMemoryGrowth, STALL } from './faults';
import { estimateOf } from './pairs';

/** A server that answers this much more also queues more at its other routes, which is no loss. */
export const CLEAR_GAIN = 1.1;

export const answersMore = (contrast: Contrast, history: History): boolean =>
  Math.exp(estimateOf(contrast, 'throughput', history).mean) > CLEAR_GAIN;

/** Of all connections' time. In a closed loop, what one route gives up queues at the others. */
const FREED_SHARE = 0.02;

/** By what its routes take when nothing queues, so that a route which only jumps the queue frees nothing. */
function freesConnections({ from, to }: Contrast, history: History): boolean {
  const aloneUs = (arm: string, route: string): number =>
    poolLatency(history.scored(arm), { single: route }).estimate('p50') ?? NaN;
  const { routes = [], connections = Infinity } = history.scored(from)[0]?.result.measurement ?? {};
  const freed = routes.map(
    ({ name, requestsPerSecond }) =>
      (requestsPerSecond * Math.max(0, aloneUs(from, name) - aloneUs(to, name) || 0)) / 1e6,
  );
  return sum(freed) > FREED_SHARE * connections;
}

/** Whether routes may queue more for no fault of theirs. Their single requests then stand for them. */
export const isBusier = (contrast: Contrast, history: History): boolean =>
  history.scored(contrast.from)[0]?.result.measurement?.single !== undefined &&
  (answersMore(contrast, history) || freesConnections(contrast, history));

type Question = Pick<RouteComparison, 'route' | 'metric' | 'margin' | 'single'>;

export const isOfRequests = ({ route, metric }: Question): boolean => route !== null || isPercentile(metric);

export const routeOf = ({ route, single }: Question): Route => (single ? { single: route } : route);

/** The figure of each side, as a report would give it. */
export function levelsOf(question: Question & Contrast, history: History): [number, number] {
  const { metric, from, to } = question;
  const levelOf = (arm: string): number =>
    isPercentile(metric)
      ? (poolLatency(history.scored(arm), routeOf(question)).estimate(metric) ?? NaN)
      : geometricMean(history.scored(arm).flatMap((trial) => figureIn(trial, metric, question.route) ?? []));
  return [levelOf(from), levelOf(to)];
}

function questionsOf(contrast: Contrast, judged: Metric, history: History): Question[] {
  const { margins = {}, figures = {} } = history.design.watch ?? {};
  const first = history.scored(contrast.from).slice(0, 1);
  const names = routeNames(first);
  // A gate on latency also watches all requests together, whose tail has the most samples.
  const routes = [...names, ...(names.length === 0 || isPercentile(judged) ? [null] : [])];
  const hasSingles = first[0]?.result.measurement?.single !== undefined && margins.p50 !== undefined;
  const mayQueue = hasSingles && isBusier(contrast, history);
  // Single requests then stand for the median, and the tail may grow as the median did.
  const marginOf = (route: string | null, metric: Percentile): number | undefined => {
    const margin = margins[metric];
    if (!mayQueue || margin === undefined) return margin;
    const queueing = Math.exp(estimateOf(contrast, 'p50', history, route).mean);
    return metric === 'p50' ? undefined : (1 + margin) * Math.max(1, queueing || 1) - 1;
  };
  const all = [
    ...routes.flatMap((route) =>
      PERCENTILES.map((metric) => ({ route, metric, margin: marginOf(route, metric) })),
    ),
    ...(hasSingles ? routes : []).map(
      (route) => ({ route, metric: 'p50', margin: margins.p50, single: true }) as const,
    ),
    // A slow route hides these in the figures of all requests.
    ...(mayQueue ? [] : names).flatMap((route) =>
      (['latency', 'max'] as const).map((metric) => ({ route, metric, margin: margins[metric] })),
    ),
    ...METRIC_NAMES.map((metric) => ({ route: null, metric, margin: figures[metric] })),
  ];
  return all.filter(
    (each): each is typeof each & Question =>
      each.margin !== undefined && (each.route !== null || each.metric !== judged || 'single' in each),
  );
}

/** Growth by less is no loss, whatever its ratio. */
function leastGrowthOf({ metric, from, to }: Question & Contrast, history: History): number {
  if (metric === 'memory') return allowedMemoryGrowth(history.scored(from), history.scored(to));
  return metric === 'max' ? STALL.leastUs : 0;
}

export function compareWatched(phase: Phase, history: History): RouteComparison[] {
  const judged = metricFor(phase, history);
  const questions = phase.contrasts.flatMap((contrast) =>
    questionsOf(contrast, judged, history).map((question) => ({ ...contrast, ...question })),
  );
  const estimates = questions.map((each) => estimateOf(each, each.metric, history, routeOf(each)));
  // With no margin nothing is `same`, and each question's own margin and direction are applied below.
  const judgements = judgeFamily(
    estimates,
    { margin: 0, higherIsBetter: false },
    { look: lookAt(phase, history), share: 1 - METRIC_SHARE },
  );
  return questions.map((question, index) => {
    const judgement = judgements[index]!;
    const { higherIsBetter } = METRICS[question.metric];
    const least = leastGrowthOf(question, history);
    const margin = Math.max(question.margin, least ? least / levelsOf(question, history)[0] || 0 : 0);
    const [loss, gain] = [
      { margin, higherIsBetter },
      { margin, higherIsBetter: !higherIsBetter },
    ];
    const lossRuledOut = rulesOutLoss(judgement, loss);
    const isShown = judgement.verdict === 'worse' || judgement.verdict === 'better';
    const shown = isLoss(judgement.ratio, loss)
      ? 'worse'
      : isLoss(judgement.ratio, gain)
        ? 'better'
        : 'inconclusive';
    return {
      ...question,
      ...judgement,
      margin,
      phase: phase.name,
      verdict: lossRuledOut && rulesOutLoss(judgement, gain) ? 'same' : isShown ? shown : 'inconclusive',
      roundsNeeded: null,
      lossRuledOut,
      pairs: estimates[index]!.samples,
      unchanged: false,
    };
  });
}

import { isDeepStrictEqual } from 'node:util';
import { lookAtMetric } from './budget';
import type { Arm, Contrast, Phase } from '../design';
import type { History } from '../history';
import { forEachMetric, type Metric, METRICS } from '../metrics';
import { type Judgement, judgeFamily, median, NO_FIGURES, type RatioEstimate, ratioOf } from '../statistics';
import { isShownWhenSparse, valuesOf } from '../analysis/arms';
import { metricFor } from './choice-of-metric';
import { estimateOf } from './pairs';
import type { Comparison, JudgedContrast } from '../analysis/types';

/** Of a gate's false alarms. The latencies that it also watches get the rest, as they look for large changes. */
export const METRIC_SHARE = 0.8;

const UNKNOWN = { verdict: 'inconclusive', ...NO_FIGURES } as const;

/** The verdicts alone, which is all that the choice to stop needs. */
export function judgePhase(phase: Phase, history: History): JudgedContrast[] {
  const isUnchanged = ({ role, from, to }: Contrast): boolean =>
    role !== 'versus' &&
    history.readSame(from, to) &&
    differOnlyInTuning(armOf(phase, from), armOf(phase, to));
  const family = phase.contrasts.filter((contrast) => !isUnchanged(contrast));
  const metrics = new Map(phase.contrasts.map((each) => [each, metricOfContrast(each, phase, history)]));
  const estimates = new Map(
    phase.contrasts.map((contrast) => [contrast, estimateOf(contrast, metrics.get(contrast)!, history)]),
  );

  const { protocol, margin, watch } = history.design;
  const judgements =
    protocol === 'article'
      ? family.map((contrast) => judgeByMedians(contrast, metrics.get(contrast)!, history))
      : judgeFamily(
          family.map((contrast) => estimates.get(contrast)!),
          (index) => ({ margin, higherIsBetter: METRICS[metrics.get(family[index]!)!].higherIsBetter }),
          {
            look: lookAtMetric(phase, history),
            share: Object.keys(watch?.margins ?? {}).length > 0 ? METRIC_SHARE : 1,
          },
        );
  return phase.contrasts.map((contrast) => {
    const judgement = judgements[family.indexOf(contrast)];
    // A round may hold several passes.
    const [{ samples }, rounds] = [estimates.get(contrast)!, history.roundsBegun(phase.name)];
    return {
      ...contrast,
      phase: phase.name,
      metric: metrics.get(contrast)!,
      ...([contrast.from, contrast.to].some((arm) => history.isCapped(arm)) && { throttled: true }),
      ...(judgement
        ? withFailures(judgement, contrast, history)
        : { verdict: 'same', ...NO_FIGURES, lossRuledOut: true }),
      ...(judgement?.ratio &&
        metrics.get(contrast) === 'throughput' &&
        hidesThroughput(contrast, history) &&
        UNKNOWN),
      ...(judgement?.roundsNeeded &&
        samples > rounds && { roundsNeeded: Math.ceil((judgement.roundsNeeded * rounds) / samples) }),
      pairs: samples,
      unchanged: !judgement,
    };
  });
}

/** A throttled arm's rate is a lower bound. That can show it to be the faster of two, and nothing else. */
function hidesThroughput(contrast: Contrast, history: History): boolean {
  const [from, to] = [history.isCapped(contrast.from), history.isCapped(contrast.to)];
  if (from === to) return from;
  const { low, high } = ratioOf(estimateOf(contrast, 'throughput', history));
  return (from ? 1 / (high ?? Infinity) : (low ?? 0)) <= 1 + history.design.margin;
}

/** A search, or the user, may have fixed it. */
function metricOfContrast(contrast: Contrast, phase: Phase, history: History): Metric {
  const metric = metricFor(phase, history);
  const isFree = (phase.metric ?? history.design.metric) === 'auto';
  return isFree && metric === 'throughput' && hidesThroughput(contrast, history) ? 'cpu' : metric;
}

export function comparePhase(phase: Phase, history: History): Comparison[] {
  const look = lookAtMetric(phase, history);
  const plainRatio = (contrast: Contrast, metric: Metric): RatioEstimate | null => {
    if (history.design.protocol === 'article') return ratioOfMedians(contrast, metric, history);
    if (
      !isShownWhenSparse(metric, phase, history) &&
      valuesOf(history.scored(contrast.to), metric).length === 0
    )
      return null;
    const estimate = estimateOf(contrast, metric, history);
    return estimate.samples > 0 ? ratioOf(estimate, look) : null;
  };
  return judgePhase(phase, history).map((judged) => {
    const [before, after] = [judged.from, judged.to].map((id) => armOf(phase, id)?.stage?.published);
    return {
      ...judged,
      ratios: forEachMetric((metric) => (judged.unchanged ? null : plainRatio(judged, metric))),
      publishedRatio: before && after ? after.requestsPerSecond / before.requestsPerSecond : null,
    };
  });
}

function armOf({ arms }: Phase, id: string): Arm | undefined {
  return arms.find((arm) => arm.id === id);
}

function differOnlyInTuning(a?: Arm, b?: Arm): boolean {
  return isDeepStrictEqual({ ...a?.spec, tuning: '' }, { ...b?.spec, tuning: '' });
}

/** Good trials say nothing for an arm that fails more often than its base. */
function withFailures(
  judgement: Judgement,
  contrast: Contrast,
  history: History,
): Judgement & Pick<JudgedContrast, 'failures'> {
  const failures = { from: history.failures(contrast.from).length, to: history.failures(contrast.to).length };
  if (failures.from + failures.to === 0) return judgement;
  if (failures.to <= failures.from || judgement.verdict === 'invalid') return { ...judgement, failures };
  return { ...judgement, failures, verdict: 'worse', lossRuledOut: false, roundsNeeded: null };
}

/** Runs made back to back share their drift and their boot, so their spread supports no interval. */
function judgeByMedians(contrast: Contrast, metric: Metric, history: History): Judgement {
  const ratio = ratioOfMedians(contrast, metric, history);
  return { verdict: ratio ? 'inconclusive' : 'invalid', ...NO_FIGURES, ...ratio };
}

function ratioOfMedians({ from, to }: Contrast, metric: Metric, history: History): RatioEstimate | null {
  const middle = (arm: string): number => median(valuesOf(history.scored(arm), metric));
  const ratio = middle(to) / middle(from);
  return Number.isFinite(ratio) ? { ratio, low: null, high: null } : null;
}

import { lookAt } from '../budget';
import type { Phase } from '../design';
import type { History } from '../history';
import { isPercentile, PERCENTILES } from '../metrics';
import { isLoss, judgeFamily, rulesOutLoss } from '../statistics';
import { metricFor } from './choice-of-metric';
import { METRIC_SHARE } from './comparisons';
import { estimateOf } from './pairs';
import { routeNames } from './route-summaries';
import type { RouteComparison } from './types';

/** The latencies that a gate watches, as one family of questions. */
export function compareRoutes(phase: Phase, history: History): RouteComparison[] {
  const margins = history.design.watch?.margins ?? {};
  const judged = metricFor(phase, history);
  const questions = phase.contrasts.flatMap((contrast) => {
    const names = routeNames(history.scored(contrast.from).slice(0, 1));
    // A gate on latency also watches all requests together, whose tail has the most samples.
    const whole = names.length === 0 || isPercentile(judged) ? [null] : [];
    return [...names, ...whole].flatMap((route) =>
      PERCENTILES.flatMap((metric) => {
        const margin = margins[metric];
        if (margin === undefined || (route === null && metric === judged)) return [];
        return { contrast, route, metric, margin, estimate: estimateOf(contrast, metric, history, route) };
      }),
    );
  });
  // With no margin nothing is `same`, and each question's own margin is applied below.
  const judgements = judgeFamily(
    questions.map(({ estimate }) => estimate),
    { margin: 0, higherIsBetter: false },
    { look: lookAt(phase, history), share: 1 - METRIC_SHARE },
  );
  return questions.map(({ contrast, estimate, ...question }, index) => {
    const judgement = judgements[index]!;
    const criteria = { margin: question.margin, higherIsBetter: false };
    const lossRuledOut = rulesOutLoss(judgement, criteria);
    const isWithinMargin = lossRuledOut && rulesOutLoss(judgement, { ...criteria, higherIsBetter: true });
    const isBeyondMargin = isLoss(judgement.ratio, {
      ...criteria,
      higherIsBetter: judgement.verdict === 'better',
    });
    const isClear = judgement.verdict !== 'invalid' && isBeyondMargin;
    return {
      ...contrast,
      ...question,
      ...judgement,
      phase: phase.name,
      verdict: isWithinMargin ? 'same' : isClear ? judgement.verdict : 'inconclusive',
      roundsNeeded: null,
      lossRuledOut,
      pairs: estimate.samples,
      unchanged: false,
    };
  });
}

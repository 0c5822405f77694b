// A rare process is a third dearer for life. One such start of the base can hide a loss from the mean, but not from a count.
import { percentChange } from '../analysis/sentences';
import type { JudgedContrast } from '../analysis/types';
import type { History } from '../history';
import { metricOf, METRICS } from '../metrics';
import { isLoss, median } from '../statistics';
import { completeRounds } from './pairs';
import type { Check } from './side-effects';

/**
 * A sign test that may be repeated after every round: the odds of the count if nine starts in ten are worse, over
 * those if half are. Twins ever reach these odds in at most one gate of as many.
 */
const SIGN_TEST = { worseShare: 0.9, odds: 200 };

/** Where the mean is undecided. Only local starts are sure to share no boot's luck. */
export function usualStartChecks(judged: JudgedContrast, history: History): Check[] {
  const { metric, label, verdict, lossRuledOut } = judged;
  if (verdict !== 'inconclusive' || lossRuledOut || !history.lab.sharedKernel) return [];
  const ratios = completeRounds(judged, (arm) => history.scored(arm))
    .map(([from, to]) => (metricOf(to!.result, metric) ?? NaN) / (metricOf(from!.result, metric) ?? NaN))
    .filter(Number.isFinite);
  const isWorseBy = (margin: number, ratio: number | null): boolean =>
    isLoss(ratio, { ...METRICS[metric], margin });
  const worse = ratios.filter((ratio) => isWorseBy(0, ratio)).length;
  const { worseShare, odds } = SIGN_TEST;
  const isShown = (2 * worseShare) ** worse * (2 - 2 * worseShare) ** (ratios.length - worse) >= odds;
  if (!isShown || !isWorseBy(history.design.margin, median(ratios)) || !isWorseBy(0, judged.ratio)) return [];
  const size = `${METRICS[metric].label} ${percentChange(median(ratios))} in the median`;
  return [{ status: 3, reason: `${label}: worse in ${worse} of ${ratios.length} starts, with ${size}.` }];
}

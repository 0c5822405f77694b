import { type Analysis, type ArmSummary, type Metric, METRICS } from '../../experiment';
import { originOf } from '../content/provenance';
import { capitalise, compact, metricValue, significant, tick, timeUnitFor } from '../format';
import { type Content, markup } from '../markup';
import type { Chart } from './chart';
import { drawRows, type Scale, whisker, WHISKER_KEY } from './rows';

/** A bar for each arm, with its interval and a point for each trial. */
export function levelChart(
  analysis: Analysis,
  metric: Metric,
  arms: readonly ArmSummary[],
): Chart | undefined {
  const { label, unit, higherIsBetter } = METRICS[metric];
  const levels = arms.flatMap((arm) => arm.levels[metric] ?? []);
  if (levels.length === 0) return undefined;

  // Two trials can give an interval so wide that it would flatten every bar.
  const ends = levels.map(({ value, high }) => Math.min(high ?? value, 1.5 * value));
  const points = arms.flatMap((arm) => arm.points.flatMap(({ values }) => values[metric] ?? []));
  const time = unit === 'µs' && timeUnitFor(Math.max(...levels.map(({ value }) => value)));
  const figureOf = (value?: number): string =>
    time && value ? `${significant(value / time.microseconds)} ${time.name}` : metricValue(metric, value);
  const format = time ? (value: number): string => tick(value / time.microseconds) : compact;
  const rows = arms.map((arm) => ({
    label: arm.label,
    figure: figureOf(arm.levels[metric]?.value),
    draw: (x: Scale) => drawLevel(arm, metric, x),
  }));
  return {
    name: metric,
    title: `${capitalise(label)}, in ${time ? time.name : unit}`,
    caption: `${capitalise(originOf(analysis))}. ${higherIsBetter ? 'Higher' : 'Lower'} is better.`,
    key: [
      { label: 'one trial', sign: markup`<circle class="trial" r="2.5"/>` },
      ...(levels.some(({ low }) => low !== null) ? [WHISKER_KEY] : []),
    ],
    draw: (width) => drawRows(rows, { values: [...ends, ...points], format }, width),
  };
}

function drawLevel({ levels, points }: ArmSummary, metric: Metric, x: Scale): Content {
  const level = levels[metric];
  if (!level) return null;
  const trials = points.map(({ trial, values: { [metric]: value } }, index) => {
    // Spread by round, so that equal trials do not hide each other.
    const y = points.length > 1 ? (12 * index) / (points.length - 1) - 6 : 0;
    return (
      value !== null &&
      markup`<circle class="trial" cx="${x(value)}" cy="${y}" r="2.5">
        <title>Trial ${trial}: ${metricValue(metric, value)}</title></circle>`
    );
  });
  return [
    markup`<rect class="bar" x="${x(0)}" y="-9" width="${x(level.value) - x(0)}" height="18" rx="2"/>`,
    trials,
    level.low !== null && level.high !== null && whisker(x, level.low, level.high),
  ];
}

import type { Analysis, Comparison } from '../../experiment';
import { changeCaption, verdictCell } from '../content/figures';
import { type Gain, gainOf, gainQuantity, gainTitle, publishedGain, stepTo } from '../content/ladder';
import { originOf } from '../content/provenance';
import { capitalise, change } from '../format';
import { type Content, type Markup, markup } from '../markup';
import type { Chart, KeyEntry } from './chart';
import { drawRows, type Row, type Scale, whisker, WHISKER_KEY } from './rows';

interface Change extends Gain {
  readonly label: string;
  readonly comparison?: Comparison;
  readonly published?: number | null;
}

/** Each stage's gain, beside the published one. */
export function gainChart(analysis: Analysis): Chart | undefined {
  const { metric } = analysis.method;
  const changes = analysis.arms.slice(1).map((arm) => {
    const comparison = stepTo(analysis, arm);
    const gain = comparison ? gainOf(comparison) : { ratio: null, low: null, high: null };
    return { ...gain, label: arm.label, comparison, published: publishedGain(analysis, arm) };
  });
  if (changes.length === 0) return undefined;
  return {
    name: 'gains',
    title: `${gainTitle(metric)} over the stage before`,
    caption: `${capitalise(originOf(analysis))}, in ${gainQuantity(metric)}.`,
    ...plot(changes),
  };
}

export function comparisonChart(
  analysis: Analysis,
  title: string,
  comparisons: readonly Comparison[],
): Chart | undefined {
  if (!comparisons[0]) return undefined;
  return {
    name: title,
    title,
    caption: `${capitalise(originOf(analysis))}. ${changeCaption(comparisons[0])}.`,
    ...plot(comparisons.map((comparison) => ({ ...comparison, comparison }))),
  };
}

function plot(changes: readonly Change[]): Pick<Chart, 'key' | 'draw'> {
  const offsets = (ratios: (number | null | undefined)[]): number[] =>
    ratios.flatMap((ratio) => (typeof ratio === 'number' ? ratio - 1 : []));
  const centres = offsets(changes.flatMap(({ ratio, published }) => [ratio, published]));
  // One wild interval must not squeeze the others into a dot.
  const reach = Math.max(0.25, ...centres.map((centre) => 2 * Math.abs(centre)));
  const ends = offsets(changes.flatMap(({ low, high }) => [low, high]));
  const values = [-0.01, 0.01, ...centres, ...ends.map((end) => Math.max(-reach, Math.min(reach, end)))];
  const format = (offset: number): string => change(1 + offset).replace('.0%', '%');
  return { key: keyOf(changes), draw: (width) => drawRows(changes.map(rowOf), { values, format }, width) };
}

function keyOf(changes: readonly Change[]): KeyEntry[] {
  const verdicts = changes.flatMap(({ ratio, comparison }) =>
    ratio && comparison ? verdictCell(comparison) : [],
  );
  const tones = new Map(verdicts.map(({ text, tone }) => [text, tone]));
  return [
    ...[...tones].sort().map(([label, tone]) => ({ label, sign: dot(0, tone) })),
    ...(changes.some(({ low }) => low !== null) ? [WHISKER_KEY] : []),
    ...(changes.some(({ published }) => published)
      ? [{ label: "published: another machine's throughput", sign: diamond(0) }]
      : []),
  ];
}

function rowOf({ label, ratio, low, high, published, comparison }: Change): Row {
  const tone = comparison && ratio !== null ? verdictCell(comparison).tone : 'quiet';
  const draw = (x: Scale): Content => [
    published && diamond(x(published - 1)),
    low !== null && high !== null && whisker(x, low - 1, high - 1, tone),
    ratio !== null && dot(x(ratio - 1), tone),
  ];
  return { label, tone, draw, figure: comparison?.unchanged ? 'no change' : change(ratio) };
}

function dot(x: number, tone: string): Markup {
  return markup`<circle class="solid ${tone}" cx="${x}" r="4"/>`;
}

function diamond(x: number): Markup {
  return markup`<path class="published" d="M${x} -6l6 6-6 6-6-6z"/>`;
}

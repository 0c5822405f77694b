import { scaleLinear, scaleLog } from 'd3-scale';
import { duration, tick as tickText, timeUnitFor } from '../format';
import { type Content, markup } from '../markup';
import { type Chart, type Drawing, swatch } from './chart';
import type { Scale } from './rows';

/** As many as theme.css has colours for. */
export const MOST_LINES = 10;
const [LEFT, RIGHT, TOP, BOTTOM] = [64, 22, 10, 230];

export interface Line {
  readonly label: string;
  readonly points: readonly { readonly x: number; readonly latencyUs: number; readonly name: string }[];
}

export interface LatencyPlot {
  readonly lines: readonly Line[];
  readonly across: string;
  readonly format: (x: number) => string;
  /** Default: round numbers. */
  readonly ticks?: readonly number[];
  readonly targetUs?: number;
}

/** Latency, on a logarithmic axis, against something else. */
export function latencyPlot(plot: LatencyPlot): Pick<Chart, 'key' | 'draw'> {
  const key = plot.lines.map(({ label }, index) => ({ label, sign: swatch(index % MOST_LINES) }));
  if (plot.targetUs) key.push({ label: 'target', sign: markup`<path class="target" d="M-6 0H6"/>` });
  return { key, draw: (width) => draw(plot, width) };
}

function draw({ lines, across, format, ticks, targetUs }: LatencyPlot, width: number): Drawing {
  const points = lines.flatMap((line) => line.points);
  const levels = gridLevels([...points.map(({ latencyUs }) => latencyUs), ...(targetUs ? [targetUs] : [])]);
  const unit = timeUnitFor(Math.sqrt(Math.min(...levels) * Math.max(...levels)));
  const right = width - RIGHT;
  const x = scaleLinear([0, Math.max(...points.map((point) => point.x))], [LEFT, right]);
  const y = scaleLog([Math.min(...levels), Math.max(...levels)], [BOTTOM, TOP]);
  const columns = (ticks ?? x.ticks(Math.floor(width / 90))).filter((tick) => x(tick) <= right + 1);
  const content = [
    levels.map(
      (level) => markup`<path class="grid" d="M${LEFT} ${y(level)}H${right}"/>
        <text class="quiet end" x="${LEFT - 6}" y="${y(level) + 4}">${tickText(level / unit.microseconds)} ${unit.name}</text>`,
    ),
    columns.map(
      (tick) => markup`<path class="grid" d="M${x(tick)} ${TOP}V${BOTTOM}"/>
        <text class="quiet middle" x="${x(tick)}" y="${BOTTOM + 16}">${format(tick)}</text>`,
    ),
    markup`<text class="quiet middle" x="${(LEFT + right) / 2}" y="${BOTTOM + 34}">${across}</text>`,
    targetUs && markup`<path class="target" d="M${LEFT} ${y(targetUs)}H${right}"/>`,
    lines.map((line, index) => drawLine(line, index % MOST_LINES, x, y)),
  ];
  return { height: BOTTOM + 38, content };
}

function drawLine({ label, points }: Line, series: number, x: Scale, y: Scale): Content {
  const path = points.map((point) => markup`${x(point.x)},${y(point.latencyUs)} `);
  const dots = points.map(
    (point) => markup`<circle class="solid" cx="${x(point.x)}" cy="${y(point.latencyUs)}" r="2.5">
      <title>${label}, ${point.name}: ${duration(point.latencyUs)}</title></circle>`,
  );
  return markup`<g class="series-${series}"><polyline class="line" points="${path}"/>${dots}</g>`;
}

/** Steps of 1, 2 and 5 that enclose the values, or powers of ten where those would crowd. */
function gridLevels(values: readonly number[]): number[] {
  const [least, most] = [Math.min(...values), Math.max(...values)];
  const steps = most / least > 300 ? [1] : [1, 2, 5];
  const levels = Array.from({ length: 14 }, (_, power) =>
    steps.map((step) => step * 10 ** (power - 3)),
  ).flat();
  const first = levels.findLastIndex((level) => level <= least);
  return levels.slice(Math.max(0, first), levels.findIndex((level) => level > most) + 1 || undefined);
}

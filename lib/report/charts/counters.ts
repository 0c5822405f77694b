import { scaleLinear } from 'd3-scale';
import type { CounterStep } from '../../measure/counters';
import { compact, roughShare } from '../format';
import { markup } from '../markup';
import { type Chart, type Drawing, swatch } from './chart';

const [LEFT, RIGHT, TOP, BOTTOM] = [46, 14, 10, 130];

type Figure = Exclude<keyof CounterStep, 'seconds'>;

interface Plot {
  readonly title: string;
  /** Their labels. All are in one unit. */
  readonly lines: Partial<Record<Figure, string>>;
  readonly format: (value: number) => string;
}

const PLOTS: readonly Plot[] = [
  {
    title: 'CPU time, as a share of all CPUs',
    lines: { user: 'user', system: 'system', interrupt: 'interrupts', steal: 'steal' },
    format: roughShare,
  },
  { title: 'Packets per second', lines: { packetsPerSecond: 'received and sent' }, format: compact },
  { title: 'New connections per second', lines: { connectionsPerSecond: 'accepted' }, format: compact },
  { title: 'Retransmits per second', lines: { retransmitsPerSecond: 'segments' }, format: compact },
];

/** The counters over time. One that stayed at zero gets no chart. */
export function counterCharts(series: readonly CounterStep[], caption: string): Chart[] {
  return PLOTS.filter((plot) => highest(plot, series) > 0).map((plot) => ({
    name: plot.title,
    title: plot.title,
    caption,
    key: Object.values(plot.lines).map((label, index) => ({ label, sign: swatch(index) })),
    draw: (width) => draw(plot, series, width),
  }));
}

const figuresOf = ({ lines }: Plot): Figure[] => Object.keys(lines) as Figure[];

function highest(plot: Plot, series: readonly CounterStep[]): number {
  return Math.max(0, ...series.flatMap((step) => figuresOf(plot).map((figure) => step[figure])));
}

function draw(plot: Plot, series: readonly CounterStep[], width: number): Drawing {
  const right = width - RIGHT;
  const x = scaleLinear([0, series.at(-1)?.seconds ?? 0], [LEFT, right]);
  const y = scaleLinear([0, Math.max(0.04, highest(plot, series))], [BOTTOM, TOP]).nice(4);
  // A figure holds for the whole of its step, so lines are stairs.
  const stairs = (figure: Figure): string[] =>
    series.map((step, index) => {
      const level = y(step[figure]).toFixed(1);
      return `${index === 0 ? `M${LEFT} ` : 'V'}${level}H${x(step.seconds).toFixed(1)}`;
    });
  const content = [
    y.ticks(4).map(
      (level) => markup`<path class="grid" d="M${LEFT} ${y(level)}H${right}"/>
        <text class="quiet end" x="${LEFT - 6}" y="${y(level) + 4}">${plot.format(level)}</text>`,
    ),
    x
      .ticks(Math.floor(width / 90))
      .map((tick) => markup`<text class="quiet middle" x="${x(tick)}" y="${BOTTOM + 16}">${tick} s</text>`),
    figuresOf(plot).map(
      (figure, index) => markup`<path class="line series-${index}" d="${stairs(figure)}"/>`,
    ),
  ];
  return { height: BOTTOM + 20, content };
}

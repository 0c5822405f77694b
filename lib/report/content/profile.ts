import type { Analysis } from '../../experiment';
import { ceilingFrom, describeCeiling } from '../../measure/diagnosis';
import {
  advise,
  compareProfiles,
  type Cost,
  COST_LABELS,
  COSTS,
  isClient,
  isInUserSpace,
  openTo,
  totalSamples,
  tweaksInForce,
} from '../../measure/profile';
import { change, count, NONE, share, significant, someOf } from '../format';
import type { Profile, ProfilePair, Profiles } from '../profiles';
import { originOf } from './provenance';
import { type Cell, columnsOf, isEmpty, type Section } from './section';

/** With fewer, a cost of 1% is under ten samples. */
const FEW_SAMPLES = 1000;
const ONLY_WHERE_SEEN: readonly Cost[] = ['client', 'services'];

/** A summary has room for the two ends of an experiment; the HTML report has every profile. */
export function profileSummary(analysis: Analysis, { all }: Profiles): Section[] {
  const ends = all.filter((_, index) => index === 0 || index === all.length - 1);
  return [
    { title: 'The most that kernel tuning can gain', items: ends.flatMap((profile) => ceilingLine(profile)) },
    costSection(analysis, ends),
    ...ends.map((profile) => adviceSection(analysis, profile)),
  ].filter((section) => !isEmpty(section));
}

/** Of the server and its services. A load generator that shares their kernel is left out. */
export function ceilingLine({ arm, stacks }: Profile): string[] {
  const own = stacks.filter((stack) => !isClient(stack));
  const user = totalSamples(own.filter(isInUserSpace));
  const ceiling = ceilingFrom(user, totalSamples(own) - user);
  // Without the kernel's frames, all time would seem to be in user space.
  return ceiling && ceiling.mostGain > 0 ? [`At ${arm.label}, ${describeCeiling(ceiling)}`] : [];
}

export function profiledScope({ lab }: Analysis): string {
  return lab.sharedKernel ? 'server and client together' : 'the server';
}

export function costsIn(profiles: readonly Profile[]): Cost[] {
  return COSTS.filter(
    (cost) => !ONLY_WHERE_SEEN.includes(cost) || profiles.some(({ costs }) => costs[cost] > 0),
  );
}

export function costSection(analysis: Analysis, profiles: readonly Profile[]): Section {
  const time = (profile: Profile, cost: Cost): Cell =>
    profile.costs[cost] === 0
      ? { text: NONE, tone: 'quiet' }
      : (profile.costs[cost] * profile.cpuUsPerRequest).toFixed(2);
  const rows = [
    ...costsIn(profiles).map((cost) => ({
      label: COST_LABELS[cost],
      of: (profile: Profile) => time(profile, cost),
    })),
    { label: 'All', of: (profile: Profile) => profile.cpuUsPerRequest.toFixed(2) },
    {
      label: 'Samples',
      of: ({ stacks }: Profile): Cell => ({ text: count(totalSamples(stacks)), tone: 'quiet' }),
    },
  ];
  return {
    title: 'CPU per request, in µs',
    columns: columnsOf(profiles.length > 0 ? rows : [], [
      { title: 'Cost', cell: ({ label }) => label },
      ...profiles.map((profile) => ({
        title: profile.arm.label,
        origin: originOf(analysis),
        numeric: true,
        cell: (row: (typeof rows)[number]) => row.of(profile),
      })),
    ]),
    legend: [
      `Of ${profiledScope(analysis)}, in one unscored trial each under perf, so without an interval.`,
      ...(profiles.some(({ stacks }) => totalSamples(stacks) < FEW_SAMPLES)
        ? [`Under ${count(FEW_SAMPLES)} samples, small costs are rough. A longer --duration gives more.`]
        : []),
    ],
  };
}

export function adviceSection({ arms }: Analysis, profile: Profile): Section {
  const refused = arms.flatMap(({ tweaks }) => tweaks).filter(({ state }) => state === 'unsupported');
  const applies = openTo(profile.arm.spec.server, [...profile.tweaks, ...refused]);
  return {
    title: `What is left to remove at ${profile.arm.label}`,
    columns: columnsOf(advise(profile.stacks, applies), [
      { title: 'Cost', cell: ({ cost }) => cost },
      { title: 'Share', numeric: true, cell: (advice) => share(advice.share) },
      { title: 'Gain at most', numeric: true, cell: ({ mostGain }) => change(1 + mostGain) },
      { title: 'Tweak', cell: ({ tweaks }) => tweaks.join(', ') },
    ]),
    legend: [
      'Gain at most: in requests per second of CPU, if the whole cost went and nothing took its place.',
    ],
  };
}

/** Whether each tweak's frames went, and whether their cost came back elsewhere. */
export function markerSection({ pairs }: Profiles): Section {
  const rows = pairs.flatMap((pair) =>
    markerRows(pair).map((row, index) => ({ ...row, pair: index === 0 ? pairName(pair) : '' })),
  );
  return {
    title: 'Marker frames, before and after',
    columns: columnsOf(rows, [
      { title: 'Step', cell: ({ pair }) => pair },
      { title: 'Cost', cell: ({ label }) => label },
      { title: 'Before', numeric: true, cell: ({ before }) => share(before) },
      { title: 'After', numeric: true, cell: ({ after }) => share(after) },
      { title: 'µs per request', numeric: true, cell: ({ time }) => time },
      { title: 'Frames on this kernel', cell: ({ frames }) => frames },
    ]),
    legend: ['"Grew" marks a function that took a larger part of the remaining work: a cost that came back.'],
  };
}

export function pairName({ before, after }: ProfilePair): string {
  return `${before.arm.label} → ${after.arm.label}`;
}

interface MarkerRow {
  readonly label: Cell;
  readonly frames: string;
  readonly before: number;
  readonly after: number;
  readonly time: string;
}

function markerRows({ before, after }: ProfilePair): MarkerRow[] {
  const [was, is] = [tweaksInForce(before.tweaks), tweaksInForce(after.tweaks)];
  const differing = [...was, ...is].filter((tweak) => was.has(tweak) !== is.has(tweak));
  const { markers, grown } = compareProfiles(before.stacks, after.stacks, differing);
  const timeAt = (profile: Profile, part: number): string =>
    part ? significant(part * profile.cpuUsPerRequest) : '0';
  return [
    ...markers.map((marker) => ({ ...marker, frames: someOf(marker.symbols, 3) })),
    ...grown
      .slice(0, 3)
      .map((row) => ({ ...row, label: { text: 'grew', tone: 'caution' as const }, frames: row.label })),
  ].map((row) => ({ ...row, time: `${timeAt(before, row.before)} → ${timeAt(after, row.after)}` }));
}

// Whether two arms answer alike. A server that only redirects, or sends a short error, is very fast.
import { sum } from '../../common/sum';
import type { Answers, BodyCount, Measurement, Timing } from '../../measure/measurement';
import { bytes, percentage } from '../analysis/sentences';
import type { Phase } from '../design';
import type { History } from '../history';
import { heavierResponses, laterFirstByte, lostKeepAlive } from './delivery';
import { mixedUpAnswers } from './mixed-up-answers';
import { estimateOf } from './pairs';

/** An answer counts as new once it is this common, and its odds are this many times the base's. */
const NEW_ANSWER = { leastCount: 10, leastShare: 0.002, overBase: 10 };
/**
 * A body this many times shorter than the base's usual one, or longer than its longest, is no longer the same
 * thing. Loopback hides what a long one costs, as when compression is lost.
 */
const RESIZED = { factor: 4, leastLongBytes: 4096, forPacking: 8 };

/** Its lengths fall in at least this many powers of two. */
const LIST_DOUBLINGS = 3;

const KINDS: Readonly<Record<BodyCount['kind'], string>> = {
  empty: 'an empty body',
  error: 'an error message',
  object: 'a JSON object',
  list: 'a JSON list',
  markup: 'markup',
  number: 'a number',
  text: 'text',
  binary: 'binary data',
  compressed: 'compressed data',
  unfinished: 'JSON that is cut short',
};

type RouteAnswers = Answers & Timing;
type Counts = readonly (readonly [what: string, count: number])[];

interface Circumstances {
  readonly speedUp: number;
  /** The route's requests have placeholders. */
  readonly varies: boolean;
}

const ADVICE = 'If that is meant, give the request `expect: { mayDiffer: true }`.';

export function changedAnswers({ arms, contrasts }: Phase, history: History): string[] {
  return contrasts.flatMap((contrast) => {
    const [before = [], after = []] = [contrast.from, contrast.to].map((arm) =>
      history.attempts(arm).flatMap(({ result }) => (result.valid && result.measurement) || []),
    );
    const speedUp = Math.exp(estimateOf(contrast, 'throughput', history).mean) || 1;
    const { variantAnswers = [] } = history.valid(contrast.from)[0]?.result ?? {};
    const varies = (route: string): boolean => variantAnswers.some((each) => !route || each.route === route);
    const baseRoutes = byRoute(before);
    const changes = [...byRoute(after)].flatMap(([route, now]) => {
      const then = baseRoutes.get(route);
      return (
        (then &&
          !isAllowed(route, history) &&
          changeOf(route || 'the requests', then, now, { speedUp, varies: varies(route) })) ||
        []
      );
    });
    if (changes.length === 0)
      for (const [route, change] of mixedUpAnswers(contrast, history))
        if (!history.design.mayDiffer?.includes(route)) changes.push(change);
    const overall =
      lostKeepAlive(before, after) ??
      heavierResponses(before, after, (usual) => longestBeside(usual * Math.max(1, speedUp)));
    if (overall && changes.length === 0 && !isAllowed('', history)) changes.push(overall);
    const name = arms.find(({ id }) => id === contrast.to)?.label;
    return changes.map((change) => `${name} ${change} ${ADVICE}`);
  });
}

function changeOf(
  route: string,
  then: readonly RouteAnswers[],
  now: readonly RouteAnswers[],
  circumstances: Circumstances,
): string | undefined {
  const [was, is] = [bodiesOf(then), bodiesOf(now)];
  const describe = describerFor(was, is, circumstances);
  const other =
    newAnswer(statusesOf(then), statusesOf(now)) ?? newAnswer(was.map(describe), is.map(describe));
  return other
    ? `answers ${other.share} of ${route} with ${other.is}, where the base gives ${other.was}.`
    : laterFirstByte(route, then, now);
}

/** A list that fills and empties, such as a queue's, has every length up to its longest, and that may be less. */
function isShorterList(was: readonly BodyCount[], is: readonly BodyCount[]): boolean {
  const [before = [], after = []] = [was, is].map((bodies) => [
    ...new Set(bodies.map(({ underBytes }) => Math.ceil(Math.log2(underBytes)))),
  ]);
  return (
    Math.min(before.length, after.length) >= LIST_DOUBLINGS && Math.max(...after) < Math.max(...before) - 1
  );
}

const longestBeside = (baseBytes: number): number =>
  Math.max(RESIZED.leastLongBytes, RESIZED.factor * baseBytes);

function describerFor(
  base: readonly BodyCount[],
  own: readonly BodyCount[],
  { speedUp, varies }: Circumstances,
): (body: BodyCount) => Counts[number] {
  const sorted = base.toSorted((a, b) => a.underBytes - b.underBytes);
  let half = sum(base.map(({ count }) => count)) / 2;
  const usual = sorted.find(({ count }) => (half -= count) <= 0);
  const [shortest = 0, longest = Infinity] = [sorted[0]?.underBytes, sorted.at(-1)?.underBytes];
  // A list that grows with the requests is further along on a faster server.
  const lead = longest > shortest ? Math.max(1, speedUp) : 1;
  const long = longestBeside(lead * longest);
  const mayBeShort = !varies && isShorterList(base, own);
  const isMinified =
    usual?.indented && usual.underBytes > RESIZED.leastLongBytes && !own.some(({ indented }) => indented);
  // Compression hides a body's kind, and how long it was.
  const comparable = (body: BodyCount): BodyCount => {
    // Fields that change places can move a record's own word of failure into view, or out of it.
    const asLong = base.filter(({ underBytes }) => underBytes === body.underBytes);
    const isReordered = ({ kind }: BodyCount): boolean =>
      ['error list', 'error object'].includes([kind, body.kind].sort().join(' '));
    if (asLong.length > 0 && asLong.every(isReordered)) return { ...body, kind: asLong[0]!.kind };
    // So can the loss of its indentation, in a body that is far longer than an error message.
    if (isMinified && body.kind === 'error' && body.underBytes > usual.underBytes / RESIZED.factor)
      return { ...body, kind: usual.kind };
    if (usual?.kind !== 'compressed') return body.kind === 'compressed' ? (usual ?? body) : body;
    const isPlainlyOther = ['empty', 'error'].includes(body.kind) || body.underBytes > long;
    return isPlainlyOther ? body : { ...body, kind: usual.kind };
  };
  return (body) => {
    const { kind, underBytes, indented } = comparable(body);
    const isRepacked = body.kind === usual?.kind && (kind === 'compressed' || (usual.indented && !indented));
    const short =
      (mayBeShort ? 0 : (usual?.underBytes ?? 0)) / RESIZED.factor / (isRepacked ? RESIZED.forPacking : 1);
    const size =
      underBytes > long ? ` of over ${bytes(long)}` : underBytes <= short ? ` of under ${bytes(short)}` : '';
    return [kind === 'empty' ? KINDS.empty : KINDS[kind] + size, body.count];
  };
}

/** A workload with one request reports no routes. */
const isAllowed = (route: string, { design: { mayDiffer = [] } }: History): boolean =>
  route ? mayDiffer.includes(route) : mayDiffer.length > 0;

function byRoute(measurements: readonly Measurement[]): Map<string, RouteAnswers[]> {
  const found = new Map<string, RouteAnswers[]>();
  for (const route of measurements.flatMap<RouteAnswers & { name?: string }>((each) => each.routes ?? each))
    found.set(route.name ?? '', [...(found.get(route.name ?? '') ?? []), route]);
  return found;
}

const bodiesOf = (all: readonly Answers[]): BodyCount[] => all.flatMap(({ bodies = [] }) => bodies);

const statusesOf = (all: readonly Answers[]): Counts =>
  all.flatMap(({ statuses = {} }) =>
    Object.entries(statuses).map(([status, count]) => [`status ${status}`, count] as const),
  );

function newAnswer(before: Counts, after: Counts): { is: string; was: string; share: string } | undefined {
  const countOf = (counts: Counts, wanted?: string): number =>
    sum(counts.map(([what, count]) => (what === (wanted ?? what) ? count : 0)));
  const commonestFirst = (counts: Counts): string[] =>
    [...new Set(counts.map(([what]) => what))].sort((a, b) => countOf(counts, b) - countOf(counts, a));
  const shareOf = (counts: Counts, what: string): number => countOf(counts, what) / countOf(counts);
  // With one more of each side's rarer case, so that few requests prove nothing.
  const oddsOf = (counts: Counts, what: string, more: number): number =>
    (countOf(counts, what) + more) / (countOf(counts) - countOf(counts, what) + 1 - more);
  const is = commonestFirst(after).find(
    (what) =>
      countOf(after, what) >= NEW_ANSWER.leastCount &&
      shareOf(after, what) >= NEW_ANSWER.leastShare &&
      what !== commonestFirst(before)[0] &&
      oddsOf(after, what, 0) >= NEW_ANSWER.overBase * oddsOf(before, what, 1),
  );
  return is
    ? { is, was: commonestFirst(before)[0]!, share: percentage(Number(shareOf(after, is).toPrecision(2))) }
    : undefined;
}

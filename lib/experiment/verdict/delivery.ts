// What distant users would notice, and whole responses over loopback hide: far larger headers, and a stream that is held back.
import { sum } from '../../common/sum';
import type { Measurement, Timing } from '../../measure/measurement';
import { bytes, time } from '../analysis/sentences';
import { median } from '../statistics';

/** Fewer responses may hold an unequal share of a rare, large one. */
const LEAST_RESPONSES = 1000;
/** Beyond what the whole response has gained. */
const LATER_FIRST_BYTE = { leastUs: 10_000, factor: 2, starts: 3 };

export interface Change {
  readonly is: string;
  readonly was: string;
}

/** `longestFor` gives the most bytes that are allowed beside the base's. */
export function heavierResponses(
  before: readonly Measurement[],
  after: readonly Measurement[],
  longestFor: (bytes: number) => number,
): Change | undefined {
  const [was = NaN, is = NaN] = [before, after].map((all) => {
    const responses = sum(
      all.map(({ requestsPerSecond, durationSeconds = NaN }) => requestsPerSecond * durationSeconds),
    );
    return responses < LEAST_RESPONSES ? NaN : sum(all.map(({ bytesRead = NaN }) => bytesRead)) / responses;
  });
  return is > longestFor(was) ? { is: bytes(is), was: bytes(was) } : undefined;
}

type Timed = Timing & Pick<Measurement, 'single'>;

/** Of one route, in each start. Single requests, where there are any, leave out the queue. */
export function laterFirstByte(before: readonly Timed[], after: readonly Timed[]): Change | undefined {
  const hasSingles = before.some(({ single }) => single);
  const [was, is] = [before, after].map((all) => {
    const timings = all
      .flatMap((each) => (hasSingles ? each.single : each) ?? [])
      .filter(({ firstByteUs }) => firstByteUs);
    if (timings.length < LATER_FIRST_BYTE.starts) return undefined;
    return {
      first: median(timings.map(({ firstByteUs }) => firstByteUs!)),
      last: median(timings.map(({ latencyUs }) => latencyUs.mean!)),
    };
  });
  if (!was || !is) return undefined;
  const { leastUs, factor } = LATER_FIRST_BYTE;
  const heldBack = is.first - was.first - Math.max(0, is.last - was.last);
  return heldBack > Math.max(leastUs, (factor - 1) * was.first)
    ? { is: time(is.first), was: time(was.first) }
    : undefined;
}

// What distant users would notice, and whole responses over loopback hide: far larger headers, a lost keep-alive,
// and a stream that is held back.
import { sum } from '../../common/sum';
import type { Measurement, Timing } from '../../measure/measurement';
import { bytes, percentage, time } from '../analysis/sentences';
import { median } from '../statistics';

/** Fewer responses may hold an unequal share of a rare, large one. */
const LEAST_RESPONSES = 1000;
/** Beyond what the whole response has gained. */
const LATER_FIRST_BYTE = { leastUs: 10_000, factor: 2, starts: 3 };

/** Connections opened again for each response. A server that renews them now and then costs its users little. */
const CLOSING = { leastShare: 0.25, overBase: 4 };

/** For each response of these starts. */
function averageOf(
  all: readonly Measurement[],
  amount: (each: Measurement) => number | undefined,
  responsesIn: (each: Measurement) => number,
): number {
  const responses = sum(all.map(responsesIn));
  return responses < LEAST_RESPONSES ? NaN : sum(all.map((each) => amount(each) ?? NaN)) / responses;
}

/** Like the others, the rest of a sentence. `longestFor` gives the most bytes that are allowed beside the base's. */
export function heavierResponses(
  before: readonly Measurement[],
  after: readonly Measurement[],
  longestFor: (bytes: number) => number,
): string | undefined {
  const [was = NaN, is = NaN] = [before, after].map((all) =>
    averageOf(
      all,
      ({ bytesRead }) => bytesRead,
      ({ requestsPerSecond, durationSeconds = NaN }) => requestsPerSecond * durationSeconds,
    ),
  );
  return is > longestFor(was)
    ? `sends ${bytes(is)} for each response with its headers, where the base sends ${bytes(was)}.`
    : undefined;
}

export function lostKeepAlive(
  before: readonly Measurement[],
  after: readonly Measurement[],
): string | undefined {
  const [was = NaN, is = NaN] = [before, after].map((all) =>
    averageOf(
      all,
      ({ reconnects }) => reconnects,
      ({ requests, warmupRequests = 0 }) => requests + warmupRequests,
    ),
  );
  const share = percentage(Math.min(1, Number(is.toPrecision(2))));
  return is > Math.max(CLOSING.leastShare, CLOSING.overBase * was)
    ? `closes the connection after ${share} of its responses, so users pay for far more handshakes than with the base.`
    : undefined;
}

type Timed = Timing & Pick<Measurement, 'single'>;

/** Of one route, in each start. Single requests, where there are any, leave out the queue. */
export function laterFirstByte(
  route: string,
  before: readonly Timed[],
  after: readonly Timed[],
): string | undefined {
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
    ? `sends its first byte for ${route} after ${time(is.first)}, where the base streams it after ${time(was.first)}.`
    : undefined;
}

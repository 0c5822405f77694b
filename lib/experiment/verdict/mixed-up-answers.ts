// A cache whose key lacks a part of the request is very fast, and its answers have the right status, kind and size.
import { isDeepStrictEqual } from 'node:util';
import type { VariantAnswers } from '../../measure/trial';
import type { Contrast } from '../design';
import type { History } from '../history';

const LEAST_STARTS = 2;

/** By route, the rest of a sentence. An answer that differs between the base's starts, as with a time, shows nothing. */
export function mixedUpAnswers({ from, to }: Contrast, history: History): Map<string, string> {
  const [before = [], after = []] = [from, to].map((arm) =>
    history.valid(arm).flatMap(({ result: { variantAnswers } }) => (variantAnswers ? [variantAnswers] : [])),
  );
  if (Math.min(before.length, after.length) < LEAST_STARTS) return new Map();
  const isMixedUp = (base: VariantAnswers, variable: number): boolean =>
    before.every((start) => isDeepStrictEqual(start[variable], base)) &&
    after.every((start) => {
      const own = start[variable];
      return own?.route === base.route && own.place === base.place && confuses(base.digests, own.digests);
    });
  return new Map(
    before[0]!
      .filter(isMixedUp)
      .map(({ route, place }) => [
        route,
        `gives ${route} the same body for different values in its ${place}, where the base's bodies differ. A cache's key may lack that value.`,
      ]),
  );
}

const confuses = (base: VariantAnswers['digests'], own: VariantAnswers['digests']): boolean =>
  own.some((digest, one) =>
    own.some(
      (same, other) => digest && same === digest && base[one] && base[other] && base[one] !== base[other],
    ),
  );

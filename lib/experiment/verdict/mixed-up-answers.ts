// A cache whose key lacks a part of the request is very fast, and its answers have the right status, kind and size.
import { isDeepStrictEqual } from 'node:util';
import type { VariantAnswers } from '../../measure/trial';
import type { Contrast } from '../design';
import type { History } from '../history';

const LEAST_STARTS = 2;

/** By route, the rest of a sentence. A body that the base does not always repeat, as with a time in it, shows nothing. */
export function mixedUpAnswers({ from, to }: Contrast, history: History): Map<string, string> {
  const [before = [], after = []] = [from, to].map((arm) =>
    history.valid(arm).flatMap(({ result: { variantAnswers } }) => (variantAnswers ? [variantAnswers] : [])),
  );
  if (Math.min(before.length, after.length) < LEAST_STARTS) return new Map();
  const isMixedUp = ({ passes: [right = []] }: VariantAnswers, variable: number): boolean => {
    const isAnothers = (digest: string | null, value: number): boolean =>
      Boolean(digest && right[value]) && digest !== right[value] && right.includes(digest);
    return (
      before.every((start) => start[variable]?.passes.every((pass) => isDeepStrictEqual(pass, right))) &&
      after.every((start) => start[variable]?.passes.some((pass) => pass.some(isAnothers) && repeats(pass)))
    );
  };
  return new Map(
    before[0]!
      .filter(isMixedUp)
      .map(({ route, place }) => [
        route,
        `answers ${route} with the body that the base gives for another value in its ${place}. A cache's key may lack that value, or requests share an object.`,
      ]),
  );
}

/** Values that have only changed places, as in another workload file, are no mix-up. */
const repeats = (digests: readonly (string | null)[]): boolean => new Set(digests).size < digests.length;

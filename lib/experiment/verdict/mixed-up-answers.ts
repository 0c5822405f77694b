// A cache whose key lacks a part of the request is very fast, and so is an object that requests share. Their answers
// have the right status, kind and size.
import { isDeepStrictEqual } from 'node:util';
import type { VariantAnswers } from '../../measure/trial';
import { VARIANT_STARTS } from '../../measure/trial/variant-answers';
import type { Contrast } from '../design';
import type { History } from '../history';

type Digests = VariantAnswers['passes'][number];

interface MixUp {
  readonly shows: (passes: readonly Digests[], right: Digests) => boolean;
  readonly describe: (place: string) => string;
}

const MIX_UPS: readonly MixUp[] = [
  {
    shows: ([atOnce = [], oneByOne], right) =>
      isDeepStrictEqual(oneByOne, right) && wrongOnes(atOnce, right).length > 0,
    describe: () =>
      "the base's bodies one request at a time, but others when several come at once. They may share an object.",
  },
  {
    // Values that have only changed places, as in another workload file, repeat no body.
    shows: ([, oneByOne = []], right) =>
      wrongOnes(oneByOne, right).some((digest) => right.includes(digest)) &&
      new Set(oneByOne).size < oneByOne.length,
    describe: (place) =>
      `the body that the base gives for another value in its ${place}. A cache's key may lack that value.`,
  },
];

const wrongOnes = (digests: Digests, right: Digests): Digests =>
  digests.filter((digest, value) => digest && right[value] && digest !== right[value]);

/** By route, the rest of a sentence. A body that the base does not always repeat, as with a time in it, shows nothing. */
export function mixedUpAnswers({ from, to }: Contrast, history: History): Map<string, string> {
  const [before = [], after = []] = [from, to].map((arm) =>
    history.valid(arm).flatMap(({ result: { variantAnswers } }) => (variantAnswers ? [variantAnswers] : [])),
  );
  if (Math.min(before.length, after.length) < VARIANT_STARTS) return new Map();
  const found = before[0]!.flatMap(({ route, place, passes: [right = []] }, variable) => {
    const mixUp =
      before.every((start) => start[variable]?.passes.every((pass) => isDeepStrictEqual(pass, right))) &&
      MIX_UPS.find(({ shows }) => after.every((start) => shows(start[variable]?.passes ?? [], right)));
    return mixUp ? [[route, `answers ${route} with ${mixUp.describe(place)}`] as const] : [];
  });
  return new Map(found);
}

// A two-level screening design. Each trial turns on about half of the groups, so every trial informs on
// every group, and tweaks that help only together are on together in a quarter of the trials.
import { sum } from '../../sum';
import { type LogEstimate, mean } from '../statistics';

/** Paley's construction of orthogonal columns takes a prime that is 3 modulo 4. */
const PALEY_PRIMES = [3, 7, 11, 19, 23, 31, 43, 47, 59, 67, 71, 79, 83];

/**
 * For each trial, whether each group is on. Every row comes with its mirror image, which keeps the
 * joint effect of two groups from passing for the effect of a third.
 */
export function screeningRows(groups: number): boolean[][] {
  const prime = PALEY_PRIMES.find((candidate) => candidate + 1 >= groups);
  if (!prime) throw new RangeError(`${groups} groups are too many to screen.`);
  const squares = new Set(Array.from({ length: prime }, (_, value) => (value * value) % prime));
  const isOn = (row: number, column: number): boolean =>
    column < prime && row < prime && squares.has((column - row + prime) % prime);
  return Array.from({ length: prime + 1 }, (_, row) =>
    Array.from({ length: groups }, (_, column) => isOn(row, column)),
  ).flatMap((row) => [row, row.map((on) => !on)]);
}

/** Joins neighbours, to leave this many groups at most. */
export function mergedInto(count: number, groups: readonly string[][]): string[][] {
  const size = Math.min(count, groups.length);
  const startOf = (index: number): number => Math.floor((index * groups.length) / size);
  return Array.from({ length: size }, (_, index) => groups.slice(startOf(index), startOf(index + 1)).flat());
}

/**
 * For each group, the mean score with it on, less that with it off; NaN when either side has no score.
 * The noise is whatever these effects leave unexplained, so one round is enough for an interval.
 */
export function mainEffects(rows: readonly boolean[][], scores: readonly number[][]): LogEstimate[] {
  const trials = rows.flatMap((row, index) => (scores[index] ?? []).map((score) => ({ row, score })));
  const scoresWhere = (group: number, on: boolean): number[] =>
    trials.filter(({ row }) => row[group] === on).map(({ score }) => score);
  const groups = (rows[0] ?? []).map((_, group) => {
    const [on, off] = [scoresWhere(group, true), scoresWhere(group, false)];
    return { effect: mean(on) - mean(off), on: on.length, off: off.length };
  });

  const explained = (row: readonly boolean[]): number =>
    sum(groups.map(({ effect }, group) => (row[group] && !Number.isNaN(effect) ? effect : 0)));
  const rests = trials.map(({ row, score }) => score - explained(row));
  const centre = mean(rests);
  const degreesOfFreedom = trials.length - groups.length - 1;
  const noise = sum(rests.map((rest) => (rest - centre) ** 2)) / degreesOfFreedom;
  return groups.map(({ effect, on, off }) => ({
    mean: effect,
    standardError: Math.sqrt(noise * (1 / on + 1 / off)),
    degreesOfFreedom,
    samples: Math.min(on, off, Math.max(1, degreesOfFreedom)),
  }));
}

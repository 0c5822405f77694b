import { sum } from './sum';

export function mean(values: readonly number[]): number {
  return sum(values) / values.length;
}

/** The unbiased estimate, so it needs two values. */
export function variance(values: readonly number[]): number {
  const centre = mean(values);
  return sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1);
}

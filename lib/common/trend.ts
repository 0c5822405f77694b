import { sum } from './sum';

/** How far a line through evenly spaced values rises from the start of the first to the end of the last. */
export function trendOf(values: readonly number[]): { rise: number; standardError: number } {
  const times = values.map((_, step) => step - (values.length - 1) / 2);
  const [level, spread] = [sum(values) / values.length, sum(times.map((time) => time ** 2))];
  const slope = sum(values.map((value, step) => value * times[step]!)) / spread;
  const scatter = sum(values.map((value, step) => (value - level - slope * times[step]!) ** 2));
  return {
    rise: slope * values.length,
    standardError: Math.sqrt(scatter / (values.length - 2) / spread) * values.length,
  };
}

// The Gaussian-mixture confidence sequence of Wang and Ramdas, "Anytime-valid t-tests and confidence
// sequences for Gaussian means with unknown variance" (arXiv 2310.03722).

/** The mixture's precision. With 1, intervals are near their narrowest from 10 to 100 samples. */
const PRECISION = 1;

/** The half-width, in standard errors, that holds for all sample counts at once. Infinite with too few. */
export function anytimeQuantile(alpha: number, samples: number): number {
  const weight = samples + PRECISION;
  const root = ((alpha ** 2 * PRECISION) / weight) ** (1 / samples);
  const divisor = root * weight - PRECISION;
  return divisor > 0 ? Math.sqrt(((samples - 1) * weight * (1 - root)) / divisor) : Infinity;
}

/** The smallest alpha at which that half-width is below the t statistic. */
export function anytimePValue(t: number, samples: number): number {
  const weight = samples + PRECISION;
  const unexplained = 1 / (1 + t ** 2 / (samples - 1));
  const root = (PRECISION + samples * unexplained) / weight;
  return Math.min(1, Math.sqrt(weight / PRECISION) * root ** (samples / 2));
}

// Phrases that the answers of several experiment types share.
import { METRICS } from '../metrics';
import type { Comparison } from './types';

export const MOST_LISTED = 4;

export function percentChange(ratio: number): string {
  return `${ratio >= 1 ? '+' : ''}${(100 * (ratio - 1)).toFixed(1)}%`;
}

export function whole(value: number): string {
  return Math.round(value).toLocaleString('en-US');
}

export function changeOf({ metric, ratio, low, high }: Comparison): string {
  if (ratio === null) return `no figure for ${METRICS[metric].label}`;
  const interval = low && high ? ` (95% interval ${percentChange(low)} to ${percentChange(high)})` : '';
  return `${METRICS[metric].label} ${percentChange(ratio)}${interval}`;
}

export function verdictSentence(comparison: Comparison): string {
  if (comparison.unchanged) return `${comparison.label}: no setting differs on this lab.`;
  return `${comparison.label}: ${comparison.verdict}, ${changeOf(comparison)}.`;
}

/** Such as `2 of 9 (iptables, qdisc)`. */
export function helped(comparisons: readonly Comparison[]): string {
  const labels = comparisons.filter(({ verdict }) => verdict === 'better').map(({ label }) => label);
  const named = labels.length > 0 && labels.length <= MOST_LISTED ? ` (${labels.join(', ')})` : '';
  return `${labels.length} of ${comparisons.length}${named}`;
}

import { mean } from '../../common/moments';

export { median } from '../../common/median';
export { mean, variance } from '../../common/moments';

export function geometricMean(values: readonly number[]): number {
  return Math.exp(mean(values.map(Math.log)));
}

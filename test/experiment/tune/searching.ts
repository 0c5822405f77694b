import { History } from '../../../lib/experiment/history';
import { tuneDesign } from '../../../lib/experiment/types/tune/design';
import { summariseSearch } from '../../../lib/experiment/types/tune/search';
import { CONDITIONS, methodWith, simulate, simulatedLab } from '../../rigs/simulated-lab';

export const NOISY = { noise: 0.01, drift: 0.002 };

export function designFor(testbed, request = {}, method = {}) {
  const base = { ...CONDITIONS, tuning: 'stock' };
  return tuneDesign({ base, maxRisk: 'availability', ...request }, methodWith(method), testbed);
}

export function search(lab, request = {}, method = {}) {
  const testbed = simulatedLab(lab);
  return simulate(designFor(testbed, request, { seed: lab.seed ?? 1, ...method }), testbed);
}

export const tweaksOf = (winner) => winner?.split(',+').slice(1).sort();
export const winnerOf = (results) =>
  summariseSearch(results.experiment.design, History.of(results), [], true).tune.winner;

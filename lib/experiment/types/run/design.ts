import type { Conditions } from '../../arms';
import type { FixedDesign, Method } from '../../design';

export function runDesign(tuning: string, conditions: Conditions, method: Method): FixedDesign {
  const arms = [{ id: tuning, label: tuning, spec: { ...conditions, tuning } }];
  return { ...method, kind: 'run', title: `Tuning ${tuning}`, arms, contrasts: [] };
}

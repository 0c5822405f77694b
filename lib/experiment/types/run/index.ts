import { whole } from '../../analysis/sentences';
import type { Findings } from '../../analysis/types';
import type { FixedDesign } from '../../design';
import type { ExperimentType } from '../../experiment-type';
import { FIXED_ARMS } from '../../fixed-arms';

export const run: ExperimentType<FixedDesign> = { ...FIXED_ARMS, answer: runAnswer };

function runAnswer({ arms: [arm] }: Findings): string {
  const level = arm?.levels.throughput;
  if (!arm || !level) return 'No request was answered.';
  const interval =
    level.low && level.high ? ` (95% interval ${whole(level.low)} to ${whole(level.high)})` : '';
  return `${arm.spec.server} at the tuning ${arm.spec.tuning} serves ${whole(level.value)} req/s${interval}.`;
}

import type { Blame, TrialResult } from '../trial';

/** For results of the first release, whose problems name no blame. */
const ARM_CHECKS = ['wrong-response', 'wrong-responses', 'socket-errors', 'no-requests'];

/** Whose fault an invalid trial is; null for a valid one. The arm's, if any of its problems is. */
export function blameOf({ valid, problems }: Pick<TrialResult, 'valid' | 'problems'>): Blame | null {
  if (valid) return null;
  const isArms = problems.some(({ blame, check }) => (blame ? blame === 'arm' : ARM_CHECKS.includes(check)));
  return isArms ? 'arm' : 'lab';
}

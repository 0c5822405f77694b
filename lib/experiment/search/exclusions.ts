// Why a tweak cannot be measured on this lab.
import type { TweakStatus } from '../../labs/engine/status';
import type { ReadBack } from '../../measure/trial';
import type { History } from '../history';
import { tweakNameOf } from './tweak-lists';

export interface Exclusion {
  readonly kind: 'unsupported' | 'already' | 'failed';
  readonly reason: string;
}

const ALREADY: Exclusion = { kind: 'already', reason: 'the host is already like that' };

/** Whether a decision's reason says that the lab lacks the tweak or has it already. */
export function isUnavailable(reason: string): boolean {
  return reason === ALREADY.reason || reason.startsWith('unsupported');
}

export function exclusionByReadBack(tweak: string, base?: ReadBack, alone?: ReadBack): Exclusion | null {
  if (!base || !alone) return null;
  const excluded = exclusionByStatus(tweak, base.tweaks, alone.tweaks);
  // A server that fails to start once may start the next time, so only trials can judge that.
  const problem = alone.problems.find(({ permanent }) => permanent);
  if (excluded) return excluded;
  if (problem) return { kind: 'failed', reason: `failed: ${problem.symptom}` };
  return alone.problems.length === 0 && alone.settingsDigest === base.settingsDigest ? ALREADY : null;
}

export function exclusionByStatus(
  tweak: string,
  base: readonly TweakStatus[] = [],
  tuned: readonly TweakStatus[] = [],
): Exclusion | null {
  const [before, after] = [base, tuned].map((all) => all.find(({ name }) => name === tweakNameOf(tweak)));
  if (after?.state === 'unsupported' || after?.state === 'failed') {
    return { kind: after.state, reason: after.reason ? `${after.state}: ${after.reason}` : after.state };
  }
  // `already` is about the untouched host, which is the base only where the base leaves the tweak alone.
  return after?.state === 'already' && (!before || before.state === 'already') ? ALREADY : null;
}

export function exclusionByFailures(base: string, arm: string, history: History): Exclusion | null {
  const failures = history.failures(arm);
  if (failures.length <= history.failures(base).length) return null;
  const symptom = failures[0]?.result.problems.find(({ blame }) => blame === 'arm')?.symptom;
  const starts = history.attempts(arm).filter(({ scored }) => scored).length;
  return { kind: 'failed', reason: `failed in ${failures.length} of ${starts} starts: ${symptom}` };
}

import { LAB_KINDS } from '../../labs/kinds';
import type { LabIdentity } from '../../labs/lab';
import type { Testbed } from '../../measure/testbed';
import type { LoadShape, TrialSpec } from '../../measure/trial';
import type { Work } from '../experiment-type';

/** Roughly the reboots for each trial of a search that crosses boot groups. */
export const SEARCH_REBOOT_SHARE = 1 / 3;

export function secondsOfTrial(shape: LoadShape, lab: LabIdentity): number {
  const { trialOverheadSeconds } = LAB_KINDS[lab.kind];
  return shape.warmupSeconds + shape.durationSeconds + trialOverheadSeconds + lab.restSeconds;
}

/** For trials that are not planned yet, and will be like these. */
export function workOfTrials(count: number, specs: readonly TrialSpec[], testbed: Testbed): Work {
  const trials = Math.max(0, count);
  const bootGroups = new Set(specs.map(({ tuning }) => testbed.bootGroup(tuning)));
  return {
    trials,
    reboots: bootGroups.size > 1 ? Math.ceil(trials * SEARCH_REBOOT_SHARE) : 0,
    seconds: specs[0] ? trials * secondsOfTrial(specs[0].shape, testbed.description.lab) : 0,
  };
}

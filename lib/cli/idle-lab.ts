import type { Command } from 'commander';
import { describeHolder, liveHolder, lockPlaceOf } from '../experiment/runner/lock';
import type { Lab } from '../labs/lab';
import { addLabOptions, type LabFlags, withLab } from './lab-options';

export interface RetuneFlags extends LabFlags {
  readonly force?: boolean;
}

export function addRetuneOptions(command: Command): Command {
  return addLabOptions(command.option('--force', 'proceed even if an experiment is using the lab'));
}

/** Only reads the lock, so that a host with a full disk can still be reverted. */
export function withIdleLab(flags: RetuneFlags, use: (lab: Lab) => Promise<void>): Promise<void> {
  return withLab(flags, async (lab) => {
    const holder = flags.force ? null : await liveHolder(lockPlaceOf(lab));
    if (holder) throw new Error(`${describeHolder(holder)} To retune the hosts regardless, add --force.`);
    await use(lab);
  });
}

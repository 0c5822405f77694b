import type { Command } from 'commander';
import { describeHolder, liveHolder, lockPlaceOf } from '../experiment/runner/lock';
import type { Lab, LabOptions, LabProvider } from '../labs/lab';
import { addLabOptions, type LabFlags, withLab } from './lab-options';

/** Even under load, a host answers sooner. */
const ANSWER_SECONDS = 20;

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

/** A lab that is not there, is stopped or does not answer runs no experiment, and must stay easy to destroy. */
export async function refuseBusyLab(provider: LabProvider, options: LabOptions): Promise<void> {
  const { region, awsProfile } = options.flags;
  const readHolder = async (): ReturnType<typeof liveHolder> => {
    const lab = await provider.open({ ...options, flags: { region, awsProfile }, onProgress() {} });
    return liveHolder(lockPlaceOf(lab), AbortSignal.timeout(ANSWER_SECONDS * 1000)).finally(() =>
      lab.close(),
    );
  };
  const holder = await readHolder().catch(() => null);
  if (holder) throw new Error(`${describeHolder(holder)} To go on regardless, add --force.`);
}

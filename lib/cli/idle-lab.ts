import { setTimeout as sleep } from 'node:timers/promises';
import type { Command } from 'commander';
import { describeHolder, liveHolder, lockPlaceOf } from '../experiment/runner/lock';
import type { Lab, LabOptions, LabProvider } from '../labs/lab';
import { addLabOptions, type LabFlags, withLab } from './lab-options';

/** Even under load, a host answers sooner. */
const ANSWER_SECONDS = 20;
const RETRY_SECONDS = 1;
const REBOOTS_TO_WAIT = 3;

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

/** A lab that is not there, is stopped or stays silent runs no experiment, and must stay easy to destroy. */
export async function refuseBusyLab(provider: LabProvider, options: LabOptions): Promise<void> {
  const { region, awsProfile } = options.flags;
  const lab = await provider
    .open({ ...options, flags: { region, awsProfile }, onProgress() {} })
    .catch(() => undefined);
  const holder = lab && (await holderAfterReboot(lab, options).finally(() => lab.close()));
  if (holder) throw new Error(`${describeHolder(holder)} To go on regardless, add --force.`);
}

/** The lock is on a host, which an experiment may be rebooting. */
async function holderAfterReboot(lab: Lab, { onProgress }: LabOptions): ReturnType<typeof liveHolder> {
  const seconds = REBOOTS_TO_WAIT * lab.identity.rebootSeconds;
  const deadline = performance.now() + seconds * 1000;
  for (let isFirst = true; ; isFirst = false) {
    try {
      return await liveHolder(lockPlaceOf(lab), AbortSignal.timeout(ANSWER_SECONDS * 1000));
    } catch {
      if (performance.now() >= deadline) return null;
      if (isFirst)
        onProgress(
          `The lab does not answer. Waiting up to ${seconds} s, in case an experiment is rebooting it. --force skips this.`,
        );
      await sleep(RETRY_SECONDS * 1000);
    }
  }
}

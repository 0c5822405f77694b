import { checkEssentials } from '../local/machine';
import type { Check, LabOptions } from '../lab';
import { hasDebianImage } from './image';
import { missingPrograms, type Purpose } from './programs';
import { kvmOpens } from './qemu';

export async function checkMachine(flags: LabOptions['flags']): Promise<Check[]> {
  // The client is a host of the local lab's kind.
  const essentials = await checkEssentials();
  if (process.platform !== 'linux') return essentials;
  const ownImage = flags.image !== undefined;
  return [
    ...essentials,
    checkPrograms('guest'),
    ...(ownImage || hasDebianImage() ? [] : [checkPrograms('image')]),
    ...(ownImage || flags.online ? [checkPrograms('online')] : []),
    checkKvm(Boolean(flags.emulate)),
  ];
}

function checkPrograms(purpose: Purpose): Check {
  const problem = missingPrograms(purpose);
  return { name: `${purpose} programs`, outcome: problem ? 'problem' : 'ok', detail: problem ?? 'all found' };
}

function checkKvm(emulate: boolean): Check {
  if (!emulate && kvmOpens())
    return { name: 'KVM', outcome: 'ok', detail: 'opens; if it cannot boot the guest, deploy emulates' };
  const cause = emulate ? 'not used with --emulate' : 'unavailable (is this user in the kvm group?)';
  return { name: 'KVM', outcome: 'warning', detail: `${cause}: the guest is slow, and measures nothing` };
}

import { isSettingTerm, settingTweak } from './setting-terms';
import { didYouMean, matchName } from './suggest';
import { APPLICATION_TWEAKS } from './tweaks/application';
import { KERNEL_TWEAKS } from './tweaks/kernel';
import { MODERN_TWEAKS } from './tweaks/modern';
import { NETWORK_TWEAKS } from './tweaks/network';
import { PRACTICE_TWEAKS } from './tweaks/practice';
import { QUIET_TWEAKS } from './tweaks/quiet';
import { RECEIVE_TWEAKS } from './tweaks/receive';
import { RETEST_TWEAKS } from './tweaks/retest';
import { type Tweak, TuningError } from './types';

export const TWEAKS: readonly Tweak[] = [
  ...APPLICATION_TWEAKS,
  ...KERNEL_TWEAKS,
  ...NETWORK_TWEAKS,
  ...RECEIVE_TWEAKS,
  ...MODERN_TWEAKS,
  ...QUIET_TWEAKS,
  ...RETEST_TWEAKS,
  ...PRACTICE_TWEAKS,
];

/** A tweak of the catalogue, or the one that a setting's name stands for. */
export function findTweak(name: string): Tweak {
  if (isSettingTerm(name)) return settingTweak(name);
  const names = TWEAKS.map((tweak) => tweak.name);
  const match = matchName(name, names);
  const tweak = TWEAKS.find((candidate) => candidate.name === match);
  if (tweak) return tweak;
  throw new TuningError(
    `There is no tweak "${name}". ${didYouMean(name, names)} \`tunelab tweaks\` lists them.`,
  );
}

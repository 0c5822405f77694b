import { tunedSections } from '../../tuning-file/write';
import { type ExportFormat, heading } from './format';
import { asEthtoolSetting, asNamedSysctl, isAddedArgument } from './sysctls';

const COALESCING_WARNING =
  'tuned 2.20 cannot read the output of ethtool 6.1, and then skips coalescing. Check with: tuned-adm verify';

export const tuned: ExportFormat = {
  carry(setting) {
    const { kind, key, value, atLeast } = setting;
    if (isAddedArgument(setting) || (kind === 'link' && ['mtu', 'tx_queue_len'].includes(key)))
      return setting;
    if (kind === 'memory' || key === 'governor') return setting;
    const sysctl = asNamedSysctl(setting);
    // tuned's "at least" compares single numbers only.
    if (sysctl) return atLeast && !value.includes(' ') ? setting : sysctl;
    return asEthtoolSetting(setting);
  },
  write: (settings, plan) => ({
    files: {
      'tunelab/tuned.conf': `${heading(plan)}[main]\nsummary=Exported by tunelab\n\n${tunedSections(settings)}`,
    },
    instructions: [
      'Copy the tunelab folder to /etc/tuned on a host (/etc/tuned/profiles since tuned 2.23), and there run: ' +
        'sudo tuned-adm profile tunelab',
      'To keep the profile that is active now, name it first: sudo tuned-adm profile virtual-guest tunelab',
    ],
    warnings: settings.some(({ kind }) => kind === 'coalescing') ? [COALESCING_WARNING] : [],
  }),
};

import { stringify } from 'smol-toml';
import { type ExportFormat, heading } from './format';
import { asNamedSysctl, isAddedArgument } from './sysctls';

export const bottlerocket: ExportFormat = {
  carry: (setting) => (isAddedArgument(setting) ? setting : asNamedSysctl(setting)),
  write(settings, plan) {
    const sysctls = settings.filter(({ kind }) => kind === 'sysctl').map(({ key, value }) => [key, value]);
    const parameters = settings.filter(isAddedArgument).map(({ key }) => {
      const [name, ...value] = key.split(/=(.*)/, 2);
      return [name, value];
    });
    const boot = { 'reboot-to-reconcile': true, 'kernel-parameters': Object.fromEntries(parameters) };
    const document = {
      ...(sysctls.length > 0 && { kernel: { sysctl: Object.fromEntries(sysctls) } }),
      ...(parameters.length > 0 && { boot }),
    };
    return {
      files: { 'user-data.toml': heading(plan) + stringify({ settings: document }) },
      instructions: [
        "Add user-data.toml to your nodes' user-data.",
        ...(parameters.length > 0 ? ['A new node reboots once, for the kernel arguments.'] : []),
      ],
    };
  },
};

import { sysctlConf } from '../../tuning-file/write';
import { type ExportFormat, heading } from './format';
import { asExactSysctl } from './sysctls';

export const SYSCTL_FILE = '90-tunelab.conf';

export const sysctlD: ExportFormat = {
  carry: asExactSysctl,
  write: (settings, plan) => ({
    files: { [SYSCTL_FILE]: heading(plan) + sysctlConf(settings) },
    instructions: [
      `Copy ${SYSCTL_FILE} to /etc/sysctl.d on a host, and there run: sudo systemctl restart systemd-sysctl`,
    ],
  }),
};

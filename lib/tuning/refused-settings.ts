import type { Kind } from './kinds';
import type { Setting } from './types';

/** Each pattern is matched against `KEY=VALUE`. */
const REFUSED: readonly (readonly [Kind, RegExp, string])[] = [
  [
    'sysctl',
    /^(kernel\.(modules_disabled|kexec_load_disabled|unprivileged_bpf_disabled)=1|kernel\.yama\.ptrace_scope=3|net\.netfilter\.nf_hooks_lwtunnel=1|kernel\.(kexec_load_limit_\w+|tainted)=.*)( |$)/,
    'the kernel does not let it be undone',
  ],
  [
    'sysctl',
    /^(vm\.(drop_caches|compact_memory|stat_refresh)|net\.ipv[46]\.route\.flush)=/,
    'it is an action, with no value to read back',
  ],
  [
    'kernel-argument',
    /^(root\w*|r[ow]|(rd)?init|initrd|noinitrd|resume|ip|mem|memmap|console|acpi|pci|nomodule|single|emergency|rescue|biosdevname|net\.\w+|(rd|systemd|fsck|cloud-init)\..*|cloud-init|(modprobe\.|module_|initcall_)blacklist)=/,
    'with it the host might not boot or join the network, and then could not undo it',
  ],
  [
    'kernel-argument',
    /^(enforcing=1|selinux=1)$/,
    'on a disk that lacks SELinux labels it can keep everyone out of the host',
  ],
  [
    'link',
    /^mtu=(\d{1,3}|1[01]\d\d|12[0-7]\d)$/,
    'below 1280 the kernel drops the IPv6 addresses, which a revert would not bring back',
  ],
];

/** Why a setting from outside the catalogue is never written, if it is not. */
export function refusalOf({ kind, key, value }: Setting): string | undefined {
  return REFUSED.find(([each, pattern]) => each === kind && pattern.test(`${key}=${value}`))?.[2];
}

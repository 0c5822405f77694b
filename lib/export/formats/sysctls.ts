import type { Setting } from '../../tuning';

/** Since Linux 5.4. A format that can only write exact values must not go below it. */
const DEFAULT_SOMAXCONN = 4096;

const NAMESPACED =
  /^(net\.(core\.(somaxconn|txrehash)$|ipv[46]\.|unix\.|mptcp\.|netfilter\.nf_conntrack_.*(timeout|tcp_))|kernel\.(shm|msg|sem$)|fs\.mqueue\.)/;
const HOST_WIDE =
  /^net\.ipv[46]\.(neigh\.default\.|route\.|inet_peer_|icmp_msgs_|udp_mem$|tcp_(mem|max_orphans|low_latency|allowed_congestion_control)$)/;

/** Whether each pod or container has a value of its own. */
export function isNamespaced({ kind, key }: Setting): boolean {
  return kind === 'sysctl' && NAMESPACED.test(key) && !HOST_WIDE.test(key);
}

/** The sysctl with an exact value that has this setting's effect from the next boot, if there is one. */
export function asExactSysctl({ kind, key, value, atLeast }: Setting): Setting | null {
  // As the default, noqueue would reach every interface, and `queueing` stands for the host's own choice.
  if (kind === 'qdisc' && !['noqueue', 'queueing'].includes(value)) {
    return { kind: 'sysctl', key: 'net.core.default_qdisc', value };
  }
  if (kind !== 'sysctl') return null;
  if (!atLeast || key !== 'net.core.somaxconn') return { kind, key, value };
  return { kind, key, value: String(Math.max(Number(value), DEFAULT_SOMAXCONN)) };
}

/** For consumers that have no pattern for every interface. */
export function asNamedSysctl(setting: Setting): Setting | null {
  return setting.key.includes('*') ? null : asExactSysctl(setting);
}

/** A NIC setting under the name that ethtool gives it, if ethtool can write it as it stands. */
export function asEthtoolSetting(setting: Setting): Setting | null {
  if (!['offload', 'coalescing', 'ring', 'channels'].includes(setting.kind) || setting.value === 'max')
    return null;
  return setting.key === 'queues' ? { ...setting, key: 'combined' } : setting;
}

export const isAddedArgument = ({ kind, value }: Setting): boolean =>
  kind === 'kernel-argument' && value === 'present';

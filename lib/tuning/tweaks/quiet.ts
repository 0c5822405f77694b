import { EXTREME_ARTICLE } from '../sources';
import { atLeast, fromSource, settings } from './define';

/** Under both Amazon Linux's and Debian's names. A socket comes before the service that it would wake. */
const BACKGROUND_UNITS = [
  'rsyslog',
  'postfix',
  'crond',
  'cron',
  'atd',
  'chronyd',
  'systemd-timesyncd',
  'libstoragemgmt',
  'rpcbind.socket',
  'rpcbind',
  'gssproxy',
  'refresh-policy-routes@*.timer',
];

/** The article's advanced setup, which steadies a measurement. */
export const QUIET_TWEAKS = fromSource(EXTREME_ARTICLE, [
  {
    name: 'quiet-services',
    does: "Stops logging, mail, cron and time services, Amazon Linux's refresh of routes each minute and, last, Docker's daemon. SSH, SSM and the cost guard stay.",
    why: 'Nothing else wakes on a CPU that a worker is using.',
    risk: 'availability',
    caution:
      'Scheduled jobs do not run, syslog is not written, the clock drifts, and an address added to the instance is not picked up.',
    on: [
      ...BACKGROUND_UNITS.flatMap((unit) => settings('service', { [unit]: 'stopped' })),
      ...settings('docker', { daemon: 'stopped' }),
    ],
    off: [],
  },
  {
    name: 'arp-cache',
    does: "Keeps neighbours' addresses for five minutes.",
    why: 'Fewer ARP exchanges fall inside a measurement.',
    risk: 'none',
    onClients: true,
    on: atLeast({
      'net.ipv4.neigh.*.gc_stale_time': 300,
      'net.ipv4.neigh.default.gc_thresh1': 128,
      'net.ipv4.neigh.default.gc_interval': 300,
    }),
    off: [],
  },
]);

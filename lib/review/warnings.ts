export interface Warning {
  readonly message: string;
  /** Where the harm is documented. */
  readonly source: string;
}

interface Rule extends Warning {
  readonly key: RegExp;
  /** Given the numbers of the line's value, and of the host's. */
  readonly applies: (wanted: readonly number[], found: readonly number[]) => boolean;
}

const IP_SYSCTL = 'https://docs.kernel.org/networking/ip-sysctl.html';
const VM_SYSCTL = 'https://docs.kernel.org/admin-guide/sysctl/vm.html';
const RFC_7323 = 'https://www.rfc-editor.org/rfc/rfc7323';
const MEBIBYTE = 1024 * 1024;
/** 64 GiB in pages of 4 KiB, and a common buffer size in bytes. */
const PAGES_THAT_LOOK_LIKE_BYTES = 16 * MEBIBYTE;

const isOn: Rule['applies'] = ([value]) => value !== 0;
const isOff: Rule['applies'] = ([value]) => value === 0;
const tcp = (name: string, applies: Rule['applies'], message: string, source = IP_SYSCTL): Rule => ({
  key: new RegExp(String.raw`^net\.ipv4\.tcp_${name}$`),
  applies,
  message,
  source,
});

const RULES: readonly Rule[] = [
  tcp(
    'tw_recycle',
    isOn,
    'Where it exists, it drops connections from clients that share an address through NAT.',
    'https://man7.org/linux/man-pages/man7/tcp.7.html',
  ),
  tcp(
    'abort_on_overflow',
    isOn,
    'A short burst then resets clients, which would otherwise retry and succeed.',
  ),
  tcp('syncookies', isOff, 'Without SYN cookies, a SYN flood keeps real clients out.'),
  tcp('window_scaling', isOff, 'Every connection is then limited to 64 KiB in flight.', RFC_7323),
  tcp('timestamps', isOff, 'TCP loses its protection against wrapped sequence numbers.', RFC_7323),
  tcp(
    'sack',
    isOff,
    'Recovery from several lost packets is then much slower.',
    'https://www.rfc-editor.org/rfc/rfc2018',
  ),
  tcp('moderate_rcvbuf', isOff, 'Receive buffers then stay at their first size, however long the path.'),
  tcp(
    'max_tw_buckets',
    ([wanted = 0], [found = 0]) => wanted < found,
    'This limit is only a guard against attacks, and should not be lowered: past it, connections skip TIME_WAIT.',
  ),
  tcp(
    'mem',
    ([, , most = 0], [, , found = 0]) => most >= PAGES_THAT_LOOK_LIKE_BYTES && most > found,
    'It counts pages, not bytes, so this lets TCP take 64 GiB of memory or more.',
  ),
  tcp(
    '[rw]mem',
    ([, first = 0]) => first > MEBIBYTE,
    'The middle number is where the buffer of every connection starts, so slow peers can each hold this much memory.',
  ),
  tcp('(low_latency|fack)', isOn, 'The kernel accepts it and ignores it.'),
  tcp('adv_win_scale', () => true, 'Since Linux 6.6, the kernel accepts it and ignores it.'),
  {
    key: /^vm\.overcommit_memory$/,
    applies: ([mode]) => mode === 2,
    message: 'Allocations and forks can then fail while memory is free.',
    source: VM_SYSCTL,
  },
  {
    key: /^vm\.vfs_cache_pressure$/,
    applies: isOff,
    message: 'The kernel then never frees its caches of dentries and inodes, and can run out of memory.',
    source: VM_SYSCTL,
  },
  {
    key: /^kernel\.randomize_va_space$/,
    applies: isOff,
    message: 'It turns off address space randomization, a defence against exploits.',
    source: 'https://docs.kernel.org/admin-guide/sysctl/kernel.html',
  },
];

export const numbersOf = (value: string): number[] =>
  /^-?\d+( -?\d+)*$/.test(value) ? value.split(' ').map(Number) : [];

/** For advice that is known to do harm, or nothing. */
export function warningFor(key: string, wanted: string, found = ''): Warning | undefined {
  const numbers = numbersOf(wanted);
  const rule = RULES.find(
    (each) => each.key.test(key) && numbers.length > 0 && each.applies(numbers, numbersOf(found)),
  );
  return rule && { message: rule.message, source: rule.source };
}

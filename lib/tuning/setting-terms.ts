// Any setting as a term of a tuning: `net.ipv4.tcp_fastopen=3`, `cmdline:nosmt`, `offload:gro=off`.
import type { Kind } from './kinds';
import { refusalOf } from './refused-settings';
import { didYouMean } from './suggest';
import { fromSource } from './tweaks/define';
import { type Setting, TuningError, type Tweak } from './types';

interface Family {
  readonly kind: Kind;
  /** How the setting is usually written. */
  readonly tool: string;
  readonly key: RegExp;
  readonly value: RegExp;
  readonly example: string;
  /** The standard key, by its other names. */
  readonly aliases?: Readonly<Record<string, string>>;
}

const SYSCTL: Family = {
  kind: 'sysctl',
  tool: 'sysctl',
  // A slash stands only for a dot in an interface's name. Elsewhere it would give one file a second key.
  key: /^(net\.\w+\.(conf|neigh)\.[\w-]+(\/[\w-]+)+\.\w+|[a-z][a-z0-9_]*(\.(\*|[\w-]+))+)$/,
  value: /^[\w/|%+-][ -~]*$/,
  example: 'net.ipv4.tcp_fastopen=3',
  aliases: { 'net.nf_conntrack_max': 'net.netfilter.nf_conntrack_max' },
};

const ETHTOOL_KEY = /^[a-z][a-z0-9_-]*$/;
const NUMBER = /^(0|[1-9]\d{0,17})$/;

/** By the prefix of the term. A sysctl needs none. */
const FAMILIES: Readonly<Record<string, Family>> = {
  cmdline: {
    kind: 'kernel-argument',
    tool: 'the kernel command line',
    key: /^[a-z][\w-]*(\.[\w-]+)*$/,
    value: /^([\w.,:-]+(=[\w.,:-]+)*)?$/,
    example: 'cmdline:idle=poll',
  },
  offload: {
    kind: 'offload',
    tool: 'ethtool -K',
    key: ETHTOOL_KEY,
    value: /^(on|off)$/,
    example: 'offload:gro=off',
    aliases: {
      'generic-receive-offload': 'gro',
      'rx-gro': 'gro',
      'generic-segmentation-offload': 'gso',
      'tx-generic-segmentation': 'gso',
      'tcp-segmentation-offload': 'tso',
      'large-receive-offload': 'lro',
      'rx-lro': 'lro',
      'scatter-gather': 'sg',
      'rx-checksumming': 'rx',
      'rx-checksum': 'rx',
      'tx-checksumming': 'tx',
      'rx-vlan-offload': 'rxvlan',
      'tx-vlan-offload': 'txvlan',
      'ntuple-filters': 'ntuple',
      'receive-hashing': 'rxhash',
    },
  },
  coalescing: {
    kind: 'coalescing',
    tool: 'ethtool -C',
    key: ETHTOOL_KEY,
    value: /^(on|off|0|[1-9]\d{0,9})$/,
    example: 'coalescing:rx-usecs=50',
  },
  ring: {
    kind: 'ring',
    tool: 'ethtool -G',
    key: /^(rx|tx|rx-mini|rx-jumbo)$/,
    value: /^(max|[1-9]\d{0,9})$/,
    example: 'ring:rx=4096',
  },
  channels: {
    kind: 'channels',
    tool: 'ethtool -L',
    key: /^(rx|tx|combined)$/,
    value: /^[1-9]\d{0,2}$/,
    example: 'channels:combined=4',
  },
  link: {
    kind: 'link',
    tool: '/sys/class/net',
    key: /^(mtu|tx_queue_len|gro_flush_timeout|napi_defer_hard_irqs|threaded)$/,
    value: NUMBER,
    example: 'link:mtu=9001',
    aliases: { txqueuelen: 'tx_queue_len' },
  },
};

const PREFIXED = /^([a-z]+):(.*)$/i;
/** The part of a sysctl's key that names an interface, which keeps its case. */
const INTERFACE_IN_KEY = /^(net\.\w+\.(?:conf|neigh)\.)([^.]+)(\..*)$/i;
/** `>2048` is how a tuned profile says it, but a shell would take that for a redirection. */
const AT_LEAST = /^\s*(>=?|at-least:)/;
const NUMBERS = { spaced: /^-?\d+( -?\d+)+$/, joined: /^-?\d+(:-?\d+)+$/ };

/** Whether a term, with or without its sign and value, names a setting and not a tweak of the catalogue. */
export function isSettingTerm(term: string): boolean {
  return /^\s*[+-]?\s*[a-z][\w-]*[.:/][\w*]/i.test(term);
}

/** Reads a term without its sign. The value is in standard spelling, which has no space, comma or plus. */
export function parseSettingTerm(term: string, needsValue = true): { name: string; value?: string } {
  const [typedName = '', typedValue] = term.split(/=(.*)/s);
  const { family, key, name } = parseName(typedName.trim());
  if (!needsValue) return { name };
  const { value, atLeast } = readValue(family, typedValue ?? '');
  if (atLeast && !/^\d+( \d+)*$/.test(value)) {
    throw new TuningError(`${name} can be at least a number, but not at least "${value}".`);
  }
  if (!family.value.test(value) || value.length > 200) {
    const problem = value === '' ? `${name} needs a value` : `"${value}" is not a value for ${name}`;
    throw new TuningError(`${problem}. Write it as ${family.tool} takes it, as in +${family.example}.`);
  }
  const refusal = refusalOf({ kind: family.kind, key, value });
  if (refusal) throw new TuningError(`${name} is refused: ${refusal}. Leave it out.`);
  return value === '' ? { name } : { name, value: (atLeast ? 'at-least:' : '') + encodeValue(value) };
}

/** The term, without its sign, that writes this setting. A kernel argument's key is the whole word. */
export function settingTerm({ kind, key, value, atLeast }: Setting): string {
  const prefix = Object.keys(FAMILIES).find((each) => FAMILIES[each]?.kind === kind);
  const word = kind === 'kernel-argument' ? key : `${key}=${atLeast ? '>' : ''}${value}`;
  const term = parseSettingTerm(`${prefix ? `${prefix}:` : ''}${word.replaceAll('%', '%25')}`);
  return term.value === undefined ? term.name : `${term.name}=${term.value}`;
}

/** The tweak that a setting's term stands for. Without a value, it is shown with `$value`. */
export function settingTweak(typedName: string, encodedValue?: string): Tweak {
  const { family, key, name } = parseName(typedName);
  const { value, atLeast } = encodedValue === undefined ? {} : readValue(family, encodedValue);
  return fromSource('Your own tuning', [
    {
      name,
      does: `Sets ${key} through ${family.tool}.`,
      why: 'It is not in the catalogue, so only a measurement can tell whether it helps.',
      risk: 'unknown',
      caution: 'Its effects are not known here.',
      takes: { pattern: family.value, expected: `as in ${family.example}` },
      on: settingsFor(family.kind, key, value).map((setting) => ({
        ...setting,
        ...(atLeast && { atLeast }),
      })),
      off: [],
    },
  ])[0]!;
}

function settingsFor(kind: Kind, key: string, given?: string): Setting[] {
  if (kind === 'kernel-argument') return [{ kind, key: given ? `${key}=${given}` : key, value: 'present' }];
  const value = given ?? '$value';
  const setting = { kind, key: kind === 'channels' && key === 'combined' ? 'queues' : key, value };
  // Alone, this sysctl would reach the NICs only at the next boot.
  const isQdisc = key === 'net.core.default_qdisc';
  return isQdisc ? [setting, { kind: 'qdisc', key: 'transmit', value }] : [setting];
}

function parseName(typed: string): { family: Family; key: string; name: string } {
  const [, typedPrefix = 'sysctl', rest = typed] = PREFIXED.exec(typed) ?? [];
  const prefix = typedPrefix.toLowerCase();
  const prefixes = Object.keys(FAMILIES);
  if (prefix !== 'sysctl' && !prefixes.includes(prefix)) {
    throw new TuningError(`There is no kind of setting "${prefix}:". ${didYouMean(prefix, prefixes)}`);
  }
  const family = FAMILIES[prefix] ?? SYSCTL;
  const spelt = family === SYSCTL ? sysctlKey(rest) : prefix === 'cmdline' ? rest : rest.toLowerCase();
  const key = new Map(Object.entries(family.aliases ?? {})).get(spelt) ?? spelt;
  if (!family.key.test(key) || key.length > 200) {
    throw new TuningError(`"${rest}" is not a setting of ${family.tool}. An example is +${family.example}.`);
  }
  return { family, key, name: family === SYSCTL ? key : `${prefix}:${key}` };
}

/** As in sysctl.d, a key whose first separator is a slash has its slashes and dots swapped. */
function sysctlKey(typed: string): string {
  const swapped = /^[^.]*\//.test(typed) ? typed.replace(/[./]/g, (c) => (c === '.' ? '/' : '.')) : typed;
  const [, before = swapped, nic = '', after = ''] = INTERFACE_IN_KEY.exec(swapped) ?? [];
  return before.toLowerCase() + nic + after.toLowerCase();
}

function readValue(family: Family, typed: string): { value: string; atLeast: boolean } {
  const atLeast = family === SYSCTL && AT_LEAST.test(typed);
  return { value: decodeValue(family, atLeast ? typed.replace(AT_LEAST, '') : typed), atLeast };
}

function decodeValue({ kind }: Family, typed: string): string {
  const text = typed
    .trim()
    .replace(/^(["'])(.*)\1$/s, '$2')
    .trim()
    .replace(/\s+/g, ' ');
  if (kind !== 'sysctl' && kind !== 'kernel-argument') return text.toLowerCase();
  if (kind === 'sysctl' && NUMBERS.joined.test(text)) return text.replaceAll(':', ' ');
  // The kernel reads hexadecimal and octal, and reads back in decimal.
  if (kind === 'sysctl' && /^0(x[\da-f]+|[0-7]+)$/i.test(text)) {
    return BigInt(text.replace(/^0(?=\d)/, '0o')).toString();
  }
  return text.replace(/%([2-7][\dA-F])/g, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
}

function encodeValue(value: string): string {
  if (NUMBERS.spaced.test(value)) return value.replaceAll(' ', ':');
  const unsafe = NUMBERS.joined.test(value) ? /:/g : /[^\w.:/=-]/g;
  return value.replace(unsafe, (c) => `%${c.charCodeAt(0).toString(16).toUpperCase()}`);
}

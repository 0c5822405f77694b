// The lines of a tuned profile, which is an INI file with a section for each of tuned's plugins.
import { type NicKind, nicStatement, readNicOptions } from './nic-options';
import { sysctlStatement } from './sysctl-line';
import { malformed, type Statement, unsupported } from './types';

export const TUNED_SECTION = /^\[([\w-]+)\]$/;
const NIC_OPTIONS = new Map<string, NicKind>([
  ['features', 'offload'],
  ['coalesce', 'coalescing'],
  ['ring', 'ring'],
  ['channels', 'channels'],
]);
/** These choose a plugin and its devices, and set nothing. */
const PLUGIN_OPTIONS = /^(type|devices|devices_udev_regex|replace|priority)$/;
/** These turn a section off, or on for some hosts only. */
const CONDITIONS = /^(enabled|uname_regex|cpuinfo_regex)$/;

export interface TunedOption {
  readonly section: string;
  readonly name: string;
  readonly value: string;
}

/** Null for a line that is no option. */
export function parseTunedOption(section: string, text: string): TunedOption | null {
  const [, name, value = ''] = /^([^=]+?)\s*=\s*(.*?)(\s+#.*)?$/.exec(text) ?? [];
  return name === undefined ? null : { section, name, value: value.replace(/^(["'])(.*)\1$/, '$2') };
}

/** `all` is the whole profile, which has the variables and each section's plugin. */
export function readTunedOption(option: TunedOption | null, all: readonly TunedOption[]): Statement[] {
  if (!option) return [malformed('', '', 'This is not an option. Write NAME=VALUE, or start it with "#".')];
  const { section, name } = option;
  if (['main', 'variables'].includes(section) || PLUGIN_OPTIONS.test(name) || CONDITIONS.test(name))
    return [];

  const optionsOf = (wanted: string): TunedOption[] => all.filter((each) => each.section === wanted);
  const valueIn = (wanted: string, key: string): string | undefined =>
    optionsOf(wanted).findLast((each) => each.name === key)?.value;
  const plugin = valueIn(section, 'type') ?? section;
  const key = plugin === 'sysctl' ? name : `${plugin}.${name}`;
  const value = option.value.replace(
    /\$\{(\w+)\}/g,
    (typed, variable) => valueIn('variables', variable) ?? typed,
  );
  const condition = optionsOf(section).find(
    (each) => CONDITIONS.test(each.name) && !/^(true|1)$/i.test(each.value),
  );
  if (condition)
    return [unsupported(key, value, `[${section}] depends on ${condition.name}=${condition.value}.`)];
  if (value.includes('${'))
    return [unsupported(key, value, 'Only tuned could work this value out. Write it in full.')];
  return (
    readPluginOption(plugin, name, value) ?? [
      unsupported(
        key,
        value,
        `tunelab does not set this option of [${plugin}]. \`tunelab tweaks\` may have a tweak for it.`,
      ),
    ]
  );
}

function readPluginOption(plugin: string, name: string, value: string): Statement[] | null {
  if (plugin === 'sysctl') {
    // In a profile, `key=>2048` raises the value and never lowers it.
    const statement = sysctlStatement(name, value.replace(/^>/, ''));
    if (!value.startsWith('>')) return [statement];
    return [{ ...statement, setting: { ...statement.setting!, atLeast: true } }];
  }
  if (plugin === 'bootloader' && name.startsWith('cmdline') && !value.startsWith('-')) {
    return (value.replace(/^\+/, '').match(/\S+/g) ?? []).map((word) => {
      const [argument, given = ''] = word.split(/=(.*)/);
      const setting = { kind: 'kernel-argument', key: word, value: 'present' } as const;
      return { key: `cmdline:${argument}`, value: given, setting };
    });
  }
  if (plugin !== 'net') return null;
  const kind = NIC_OPTIONS.get(name);
  if (kind) return readNicOptions(kind, value.match(/[^\s:,;]+/g) ?? []);
  if (name === 'mtu' || name === 'txqueuelen') return [nicStatement('link', name, value)];
  return null;
}

import { type Kind, type SettingsByKind, switchingOf } from '../kinds';
import type { Setting, Tweak } from '../types';

type States = Pick<Tweak, 'on' | 'off'>;
type Entry = Omit<Tweak, 'source' | 'needsReboot' | 'switching' | 'replaces'> & { readonly source?: string };

export const WITHOUT_IRQBALANCE =
  "Without irqbalance, other devices' interrupts stay where they are, and may delay a busy worker.";

export function settings<K extends Kind>(kind: K, values: Partial<SettingsByKind[K]>): Setting[] {
  return Object.entries(values).map(([key, value]) => ({ kind, key, value: String(value) }));
}

/** Sysctls that are raised to these values, and never lowered. */
export function atLeast(values: SettingsByKind['sysctl']): Setting[] {
  return settings('sysctl', values).map((setting) => ({ ...setting, atLeast: true }));
}

/** The two states of a tweak that is one setting. */
export function toggle<K extends Kind, Key extends keyof SettingsByKind[K] & string>(
  kind: K,
  key: Key,
  on: SettingsByKind[K][Key],
  off: SettingsByKind[K][Key],
): States {
  return { on: [{ kind, key, value: String(on) }], off: [{ kind, key, value: String(off) }] };
}

export function kernelArguments(...words: string[]): States {
  const each = (value: string): Setting[] => words.map((key) => ({ kind: 'kernel-argument', key, value }));
  return { on: each('present'), off: each('absent') };
}

/** Fills in what the tweaks of one source share, and what follows from their settings. */
export function fromSource(source: string, entries: readonly Entry[]): Tweak[] {
  return entries.map((entry) => {
    const switching = switchingOf([...entry.on, ...entry.off]);
    const replaces = entry.conflicts?.[0];
    return {
      source,
      switching,
      needsReboot: switching === 'reboot',
      ...entry,
      ...(replaces && { replaces }),
    };
  });
}

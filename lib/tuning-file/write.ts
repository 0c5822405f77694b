import type { Setting } from '../tuning';
import type { SettingLine } from './types';

const TUNED_NIC_OPTIONS: Partial<Record<Setting['kind'], string>> = {
  offload: 'features',
  coalescing: 'coalesce',
  ring: 'ring',
  channels: 'channels',
};

export function sysctlConf(settings: readonly Setting[]): string {
  return settings.map(({ key, value }) => `${key} = ${value}\n`).join('');
}

/** The sections of a tuned profile that hold these settings. */
export function tunedSections(settings: readonly Setting[]): string {
  const ofKind = (wanted: string): Setting[] => settings.filter(({ kind }) => kind === wanted);
  const joined = (option: string, words: readonly string[]): string[] =>
    words.length > 0 ? [`${option}=${words.join(' ')}`] : [];
  const sections = {
    sysctl: ofKind('sysctl').map(({ key, value, atLeast }) => `${key}=${atLeast ? '>' : ''}${value}`),
    bootloader: joined(
      'cmdline_tunelab',
      ofKind('kernel-argument').map(({ key }) => key),
    ),
    vm: ofKind('memory').map(({ value }) => `transparent_hugepages=${value}`),
    cpu: ofKind('cpu').map(({ key, value }) => `${key}=${value}`),
    net: [
      ...Object.entries(TUNED_NIC_OPTIONS).flatMap(([kind, option]) =>
        joined(
          option,
          ofKind(kind).map(({ key, value }) => `${key} ${value}`),
        ),
      ),
      ...ofKind('link').map(({ key, value }) => `${key.replace('tx_queue_len', 'txqueuelen')}=${value}`),
    ],
  };
  return Object.entries(sections)
    .filter(([, options]) => options.length > 0)
    .map(([name, options]) => `[${name}]\n${options.join('\n')}\n`)
    .join('\n');
}

/** A file of just these lines: a sysctl.conf if that can hold them, and otherwise a tuned profile. */
export function shorterFile(lines: readonly SettingLine[]): string {
  const settings = lines.flatMap(({ setting }) => setting ?? []);
  const fitsSysctl = settings.every(({ kind, atLeast }) => kind === 'sysctl' && !atLeast);
  return fitsSysctl ? sysctlConf(settings) : tunedSections(settings);
}

import type { Kind } from '../tuning';
import { malformed, type Statement } from './types';

export type NicKind = Extract<Kind, 'offload' | 'coalescing' | 'ring' | 'channels' | 'link'>;

export function nicStatement(kind: NicKind, key: string, value: string): Statement {
  return { key: `${kind}:${key}`, value, setting: { kind, key, value } };
}

/** Reads the names and values that ethtool takes, such as `rx 4096 tx 4096`. */
export function readNicOptions(kind: NicKind, words: readonly string[]): Statement[] {
  return words.flatMap((name, index) => {
    if (index % 2 === 1) return [];
    const value = words[index + 1];
    if (value === undefined) return malformed(`${kind}:${name}`, '', `${name} needs a value after it.`);
    return nicStatement(kind, name, value);
  });
}

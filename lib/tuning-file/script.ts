// The sysctl and ethtool commands of a shell script. It is read, and never run.
import { basename } from 'node:path';
import { parse } from 'shell-quote';
import { type NicKind, nicStatement, readNicOptions } from './nic-options';
import { isAssignment, readSysctlLine, sysctlKey, sysctlStatement } from './sysctl-line';
import { type Statement, unsupported } from './types';

/** Stands for what only running the script could tell. */
const UNKNOWN = '$UNKNOWN';
const MAX_VARIABLE_LENGTH = 1000;
const LEADING_WORDS = /^(\$|sudo|-\w+|then|else|do|\{|\w+=.*)$/;
/** The first line of an `echo` whose quotes hold several settings, one on each line. */
const OPEN_ECHO = /^echo (?:-e )?(["'])(\w+\.[\w.-]+ *=[^"']*)$/;
const REDIRECTIONS = ['>', '>>', '>&', '<'];
const ETHTOOL_KINDS: readonly (readonly [RegExp, NicKind])[] = [
  [/^(-K|--features|--offload)$/, 'offload'],
  [/^(-C|--coalesce)$/, 'coalescing'],
  [/^(-G|--set-ring)$/, 'ring'],
  [/^(-L|--set-channels)$/, 'channels'],
];

/** A command with the commands that it is piped to, and the files that they write. */
interface Pipeline {
  readonly commands: string[][];
  readonly outputs: string[];
}

/** A reader of a script's lines, in order. It remembers the variables that are set to plain words. */
export function scriptReader(): (text: string) => Statement[] {
  const variables = new Map<string, string>();
  const read = (text: string): Statement[] =>
    pipelinesOf(text.replace(OPEN_ECHO, 'sysctl $1$2$1'), variables).flatMap(
      ({ commands: [words = [], ...piped], outputs }) => {
        rememberVariable(words, variables);
        const [program, ...args] = withoutLeadingWords(words);
        const teed = piped
          .map(withoutLeadingWords)
          .flatMap(([name, ...rest]) => (name === 'tee' ? rest : []));
        const name = basename(program ?? '');
        if (/^(ba)?sh$/.test(name) && args[0] === '-c') return read(args[1] ?? '');
        return readCommand(name, args, [...outputs, ...teed]).map(refuseUnknown);
      },
    );
  return read;
}

function pipelinesOf(text: string, variables: ReadonlyMap<string, string>): Pipeline[] {
  const plain = text
    .replace(/^\$ /, '')
    .replace(/\$\([^)]*\)+|`[^`]*`|\$\{[^}]*(\}|$)/g, (found) =>
      /^\$\{\w+\}$/.test(found) ? found : '${UNKNOWN}',
    );
  // A number before a redirection is a file descriptor, unless it is all that echo prints.
  const tokens = parse(plain.replace(/(?<!echo)\s[12](?=>)/g, ' '), (name) => variables.get(name) ?? UNKNOWN);
  const pipelines: Pipeline[] = [{ commands: [[]], outputs: [] }];
  let redirected = false;
  for (const token of tokens) {
    const { commands, outputs } = pipelines.at(-1)!;
    if (typeof token === 'string' || 'pattern' in token) {
      (redirected ? outputs : commands.at(-1)!).push(typeof token === 'string' ? token : token.pattern);
      redirected = false;
    } else if ('comment' in token) break;
    else if (REDIRECTIONS.includes(token.op)) redirected = true;
    else if (token.op === '|') commands.push([]);
    else pipelines.push({ commands: [[]], outputs: [] });
  }
  return pipelines;
}

function rememberVariable(words: readonly string[], variables: Map<string, string>): void {
  if (words[0] === 'for' && words[1]) variables.delete(words[1]);
  const assigned = words.filter((word) => !/^(export|local|readonly|then|else|do)$/.test(word));
  const [, name, value = ''] = (assigned.length === 1 && /^(\w+)=(.*)$/.exec(assigned[0]!)) || [];
  if (name === undefined) return;
  // Two values mean a branch, and either may be the one that is used.
  const isKnown = value.length <= MAX_VARIABLE_LENGTH && (variables.get(name) ?? value) === value;
  variables.set(name, isKnown ? value : UNKNOWN);
}

function withoutLeadingWords(words: readonly string[]): string[] {
  const start = words.findIndex((word) => !LEADING_WORDS.test(word));
  return start < 0 ? [] : words.slice(start);
}

function readCommand(program: string, args: readonly string[], outputs: readonly string[]): Statement[] {
  if (program === 'sysctl') {
    return args.flatMap((word) => {
      const [, key, value = ''] = /^([^-=][^=]*?)\s*=(.*)$/s.exec(word) ?? [];
      return key === undefined ? [] : sysctlStatement(key, value);
    });
  }
  if (program === 'echo') {
    const printed = args.filter((word) => !/^-[ne]+$/.test(word)).join(' ');
    return outputs.flatMap((path) => readWrite(path, printed));
  }
  if (program === 'ethtool') return readEthtool(args);
  const setsLink = program === 'ifconfig' || (program === 'ip' && args[0] === 'link' && args[1] === 'set');
  return args.flatMap((word, index) =>
    setsLink && /^(mtu|txqueuelen)$/.test(word) ? nicStatement('link', word, args[index + 1] ?? '') : [],
  );
}

function readWrite(path: string, printed: string): Statement[] {
  if (path.startsWith('/proc/sys/')) return [sysctlStatement(sysctlKey(path), printed)];
  if (/sysctl\.(conf|d\/)/.test(path)) return printed.split('\\n').filter(isAssignment).map(readSysctlLine);
  const link = /^\/sys\/class\/net\/[^/]+\/(\w+)$/.exec(path)?.[1];
  if (link) return [nicStatement('link', link, printed)];
  if (!/^\/(sys|proc)\//.test(path)) return [];
  return [
    unsupported(path, printed, 'tunelab does not write this file. `tunelab tweaks` may have a tweak for it.'),
  ];
}

function readEthtool([flag = '', , ...options]: readonly string[]): Statement[] {
  const kind = ETHTOOL_KINDS.find(([flags]) => flags.test(flag))?.[1];
  if (kind) return readNicOptions(kind, options);
  if (!/^(-[AENUXs]|--(set-|config-|change|pause|rxfh))/.test(flag)) return [];
  return [
    unsupported(`ethtool ${flag}`, options.join(' '), 'tunelab can set only ethtool -K, -C, -G and -L.'),
  ];
}

function refuseUnknown(statement: Statement): Statement {
  const { key, value } = statement;
  if (!(key + value).includes(UNKNOWN)) return statement;
  const shown = (text: string): string => text.replaceAll(UNKNOWN, '…');
  return unsupported(
    shown(key),
    shown(value),
    'This depends on a variable or a command, and the script is never run. Write it out in full.',
  );
}

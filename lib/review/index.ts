// Judges each line of a user's tuning file against a host's kernel. It only reads.
import { readSettings } from '../labs/engine';
import type { Host } from '../labs/lab';
import { parseTuning, type Setting, tweaksOf } from '../tuning';
import { type SettingLine, swapSeparators } from '../tuning-file';
import { type Judgement, judgeSetting, type SysctlKeys } from './judge';
import { retirementOf } from './retired';
import { type Warning, warningFor } from './warnings';

export { FINDINGS } from './judge';

export interface ReviewedLine extends Judgement {
  readonly file: string;
  readonly line: number;
  readonly key: string;
  readonly value: string;
  /** The host's value, where it has one. */
  readonly current?: string;
  readonly warning?: Warning;
}

export interface Review {
  readonly host: string;
  readonly kernel: string;
  readonly lines: readonly ReviewedLine[];
}

/** Of a glob's settings, the one that matters most speaks for the line. */
const PRECEDENCE = ['malformed', 'lowers', 'changes', 'default', 'unknown', 'unsupported'];

export async function reviewLines(lines: readonly SettingLine[], host: Host): Promise<Review> {
  const { kernel, sysctls } = await listSysctls(host);
  const settings = lines.flatMap((line) => line.terms.map((term) => ({ line, setting: settingOf(term) })));
  const readings = await readSettings(
    host,
    settings.map(({ setting }) => setting),
  );
  const judged = settings.map(({ line, setting }, index) => ({
    line,
    current: readings[index]![0]?.found,
    judgement: judgeSetting(setting, readings[index]!, sysctls),
  }));
  const rank = ({ judgement }: (typeof judged)[number]): number => PRECEDENCE.indexOf(judgement.finding);
  const reviewed = lines.map((line): ReviewedLine => {
    const [first] = judged.filter((each) => each.line === line).sort((a, b) => rank(a) - rank(b));
    const { finding, message } = line.problem ?? first!.judgement;
    const { file, key, value, mistake } = line;
    return {
      ...{ file, line: line.line, key, value, finding },
      message: mistake ? `${message} As written, the line would fail: ${mistake}.` : message,
      current: first?.current,
      warning: finding === 'overridden' ? undefined : warningFor(key, value, first?.current),
    };
  });
  return { host: host.name, kernel, lines: reviewed };
}

/** What can be said against a setting without a host to ask. */
export function doubtsAbout(key: string, value: string): string[] {
  return [retirementOf(key) ?? [], warningFor(key, value)?.message ?? []].flat();
}

function settingOf(term: string): Setting {
  return tweaksOf(parseTuning(`stock,+${term}`))[0]!.on[0]!;
}

/** By name only: reading some sysctls makes the kernel act. */
async function listSysctls(host: Host): Promise<{ kernel: string; sysctls: SysctlKeys }> {
  const list = String.raw`uname -r && find /proc/sys -type f -printf '%m %P\n' >sysctl-keys.txt`;
  const { exitCode, stdout, stderr } = await host.run(['sh', '-c', list], { produces: ['sysctl-keys.txt'] });
  if (exitCode !== 0) throw new Error(`Cannot list the sysctls of ${host.name}: ${stderr.trim()}`);
  const files = String(await host.get('sysctl-keys.txt')).matchAll(/^(\d+) (.*)$/gm);
  const sysctls = [...files].map(
    ([, mode = '', path = '']) => [swapSeparators(path), /^[26]/.test(mode)] as const,
  );
  return { kernel: stdout.trim(), sysctls: new Map(sysctls) };
}

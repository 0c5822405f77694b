import { basename } from 'node:path';
import type { FileSummary, JudgedLine, LineFinding } from './lines';

export const SHORTER_FILE = 'shorter.conf';

const PARTS: readonly (readonly [string, readonly LineFinding[]])[] = [
  ['Shown to help this workload.', ['helps']],
  ['Kept: the trials could not tell whether these help.', ['undecided']],
  ['Kept: this workload never exercised these, so they are not shown to be useless.', ['not-exercised']],
  ['Kept: this lab could not apply these, so they were not tested.', ['unsupported']],
  ['Removed.', ['hurts', 'failed', 'no-effect', 'default', 'ignored']],
];

/** In the format of sysctl.conf, which has no place for a NIC setting or a kernel argument. */
export function shorterFile({ lines, tuning }: FileSummary): string {
  const parts = PARTS.map(([heading, findings]) => ({
    heading,
    members: lines.filter(({ finding }) => findings.includes(finding)),
  })).filter(({ members }) => members.length > 0);
  const blocks = [
    [
      comment('Written by tunelab ablate. As a tuning, for `tunelab apply` or `tunelab export`:'),
      comment(tuning),
    ],
    ...parts.map(({ heading, members }) => [comment(heading), ...members.flatMap(linesFor)]),
  ];
  return `${blocks.map((block) => block.join('\n')).join('\n\n')}\n`;
}

function linesFor({ file, line, text, term, setting, reason, kept }: JudgedLine): string[] {
  const origin = `${basename(file)}:${line}`;
  if (!kept || !setting) return [comment(`${origin}: ${text.trim()} (${reason})`)];
  if (setting.kind !== 'sysctl')
    return [comment(`${origin}: ${term} is not a sysctl: set it as before (${reason})`)];
  return [comment(`${origin}: ${reason}`), `${setting.key} = ${setting.value}`];
}

/** A line break in a name or a reason must not start a setting. */
function comment(text: string): string {
  return `# ${text.replace(/\p{Cc}/gu, ' ')}`;
}

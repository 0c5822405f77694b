import { basename } from 'node:path';
import { shorterFile } from '../../../tuning-file';
import type { FileSummary, JudgedLine, LineFinding } from './lines';

export const SHORTER_FILE = 'shorter.conf';

const PARTS: readonly (readonly [string, readonly LineFinding[]])[] = [
  ['Kept, because they help this workload:', ['helps']],
  ['Kept, because the trials could not tell whether they help:', ['undecided']],
  [
    'Kept, because this workload never exercised them, so they are not shown to be useless:',
    ['not-exercised'],
  ],
  ['Kept untested, because this lab cannot apply them:', ['unsupported']],
  ['Removed:', ['hurts', 'failed', 'no-effect', 'default', 'ignored']],
];

/** The settings that are kept, and then what became of every line. */
export function annotatedFile({ lines }: FileSummary): string {
  // A glob is judged once for each key that it matches.
  const kept = new Map(lines.flatMap((line) => (line.kept ? [[`${originOf(line)} ${line.key}`, line]] : [])));
  const notes = PARTS.flatMap(([heading, findings]) => {
    const members = lines.filter(({ finding }) => findings.includes(finding));
    const items = members.map((line) =>
      comment(`  ${originOf(line)} ${line.key || line.text}: ${line.reason}`),
    );
    return members.length > 0 ? ['', comment(heading), ...items] : [];
  });
  return `${comment('Written by tunelab ablate.')}\n${shorterFile([...kept.values()])}${notes.join('\n')}\n`;
}

function originOf({ file, line }: JudgedLine): string {
  return `${basename(file)}:${line}`;
}

/** A line break in a name or a reason must not start a setting. */
function comment(text: string): string {
  return `# ${text.replace(/\p{Cc}/gu, ' ')}`;
}

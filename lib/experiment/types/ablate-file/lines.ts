import { parseTuning } from '../../../tuning';
import type { ExpandedTuning, SettingLine } from '../../../tuning-file';
import { wordsOf } from '../../search/tweak-lists';

/** One setting of the user's file. A line with several appears once for each. */
export interface FileLine extends SettingLine {
  /** Absent from a line that is not applied, such as a malformed or an overridden one. */
  readonly term?: string;
}

export function fileLinesOf({ tuning, lines }: ExpandedTuning): FileLine[] {
  const inForce = new Set(wordsOf(parseTuning(tuning)));
  return lines.flatMap((line) => {
    const terms = line.terms.filter((term) => inForce.has(`+${term}`));
    return terms.length > 0 ? terms.map((term) => ({ ...line, term })) : line;
  });
}

/** From the most to the least important. */
export const LINE_FINDINGS = [
  'helps',
  'hurts',
  'failed',
  'undecided',
  'no-effect',
  'default',
  'ignored',
  'not-exercised',
  'unsupported',
] as const;
export type LineFinding = (typeof LINE_FINDINGS)[number];

export interface JudgedLine extends FileLine {
  readonly finding: LineFinding;
  readonly reason: string;
  /** Whether the shorter file has it. */
  readonly kept: boolean;
}

/** A line is removed only on evidence. */
export function isKept(finding: LineFinding): boolean {
  return ['helps', 'undecided', 'not-exercised', 'unsupported'].includes(finding);
}

export interface FileSummary {
  /** In the file's order. */
  readonly lines: readonly JudgedLine[];
  /** The shorter file, as a tuning. */
  readonly tuning: string;
  /** The half-width of the screening's intervals, as a fraction; null for a file too short to screen. */
  readonly resolution: number | null;
}

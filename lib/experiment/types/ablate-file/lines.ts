import type { Setting } from '../../../tuning';

/** One setting of the user's file. A line with several settings appears once for each. */
export interface FileLine {
  readonly file: string;
  readonly line: number;
  /** As written. */
  readonly text: string;
  /** Both are absent from a line that has no effect anywhere, such as a malformed or an overridden one. */
  readonly term?: string;
  readonly setting?: Setting;
  /** Why it has none. */
  readonly problem?: string;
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
}

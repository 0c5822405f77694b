// What a report shows of an experiment, as plain data. lib/report draws each exhibit's tables and charts.
import type { ArmSummary, Comparison } from './analysis/types';

export type Tone = 'good' | 'bad' | 'caution' | 'quiet';

/** A row for each arm, with its figures and its change against the arm that it was compared with. */
export interface ArmsExhibit {
  readonly show: 'arms';
  readonly arms: readonly ArmSummary[];
  readonly comparisons: readonly Comparison[];
}

/** A row for each comparison. They share one metric. */
export interface ComparisonsExhibit {
  readonly show: 'comparisons';
  readonly title: string;
  readonly comparisons: readonly Comparison[];
}

export type TableColumn =
  | { readonly title: string; readonly cells: readonly (string | { text: string; tone: Tone })[] }
  /** Drawn as a change, an interval and a verdict, and as a chart. */
  | { readonly title: string; readonly comparisons: readonly (Comparison | undefined)[] };

/** Any other table. Its first column names the rows, the most important first. */
export interface TableExhibit {
  readonly show: 'table';
  readonly title: string;
  readonly columns: readonly TableColumn[];
  readonly legend?: readonly string[];
}

export type Exhibit =
  | ArmsExhibit
  | ComparisonsExhibit
  | TableExhibit
  /** A ladder's stages, beside their published figures. */
  | { readonly show: 'stages' }
  /** A sweep's latency against rate. */
  | { readonly show: 'curves' };

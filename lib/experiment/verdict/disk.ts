// Whether a server leaves ever more on disk. That is counted once, at the end of a long start.
import { joinSteps } from '../../measure/recording';
import { bytes } from '../analysis/sentences';
import type { TrialRecord } from '../journal/records';

const OVER_BASE = 1.5;
/** Of what a longer start's added requests would bring. A cache keeps less for each as its hits rise. */
const SHARE_OF_GROWTH = 0.6;

/** With all the load of the start, since the warm-up writes too. */
type Count = Readonly<Record<'files' | 'bytes' | 'answers' | 'seconds', number>>;

export type Written = Readonly<Record<'before' | 'after', Count>>;

/** A line in a log for each request is less. */
const LEAST = {
  files: (): number => 50,
  bytes: ({ answers }: Count): number => Math.max(1e7, 1000 * answers),
};
type Unit = keyof typeof LEAST;

export function writtenBy(from: TrialRecord, to: TrialRecord): Written {
  const countOf = ({ result: { writtenFiles = 0, writtenBytes = 0, series = [] } }: TrialRecord): Count => {
    const { answers, seconds } = joinSteps(series);
    return { files: writtenFiles, bytes: writtenBytes, answers, seconds };
  };
  return { before: countOf(from), after: countOf(to) };
}

/** The end of a sentence, unless nothing piles up, or the far longer `look` shows that it ends. */
export function keptOnDisk(starts: readonly Written[], look?: Written): string | undefined {
  for (const unit of ['files', 'bytes'] as const) {
    const suspect = starts.findLast((start) => pilesUp(unit, start));
    if (!suspect || (look && !(pilesUp(unit, look) && goesOn(unit, suspect, look)))) continue;
    const { before, after } = look ?? suspect;
    const [what, amount] = unit === 'files' ? ['files', String] : ['data', bytes];
    return `leaves ever more ${what} on disk: ${amount(after[unit])} after ${Math.round(after.seconds)} s, against ${amount(before[unit])}.`;
  }
  return undefined;
}

function pilesUp(unit: Unit, { before, after }: Written): boolean {
  const usual = (before[unit] * after.answers) / before.answers;
  return after[unit] > Math.max(usual + LEAST[unit](after), OVER_BASE * usual);
}

function goesOn(unit: Unit, start: Written, look: Written): boolean {
  const growthOf = (part: keyof Count): number => look.after[part] / start.after[part] - 1;
  // From two starts, since a file that is changed counts whole in both.
  const bytesEach = (side: keyof Written): number =>
    (look[side].bytes - start[side].bytes) / (look[side].answers - start[side].answers);
  return (
    growthOf(unit) > SHARE_OF_GROWTH * growthOf('answers') &&
    // Rows of a database may have become files.
    bytesEach('after') >= OVER_BASE * bytesEach('before')
  );
}

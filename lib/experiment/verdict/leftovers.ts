// What can be counted only at the end of a long start: files on disk, their size, a JVM's live heap, and queues.
import { sum } from '../../common/sum';
import { joinSteps } from '../../measure/recording';
import { bytes, whole } from '../analysis/sentences';
import type { TrialRecord } from '../journal/records';

/** Any growth counts only when it is this many times the base's. */
export const OVER_BASE = 1.5;
/** A line in a log is less than those bytes for each request. */
const LEAST = { files: 50, diskBytes: 1e7, diskBytesEach: 1000, heapBytes: 5e6, items: 200 };
/** Of what a longer start's added requests would bring. A cache keeps less for each as its hits rise. */
const SHARE_OF_GROWTH = 0.6;

const TAKES_FROM_QUEUE = /^(B?[LRZ]M?POP|B?LMOVE|SPOP|LTRIM|LREM|ZREM|XREAD|XACK)/;

type Unit = 'files' | 'diskBytes' | 'heapBytes' | 'items' | 'itemBytes' | 'rows';
/** With all the load of the start, since the warm-up leaves things behind too. */
type Count = Readonly<Record<Unit | 'answers' | 'seconds', number>>;

export type Leftovers = Readonly<Record<'before' | 'after', Count>>;

interface Kind {
  readonly unit: Unit;
  readonly isSuspect: (start: Leftovers) => boolean;
  /** Its growth is excused if the base's is as large in this unit, as when rows of a database become files. */
  readonly weighedIn: Unit;
  readonly what: string;
  readonly format: (amount: number) => string;
}

function exceeds(unit: Unit, { before, after }: Leftovers, least: number): boolean {
  const usual = (before[unit] * after.answers) / before.answers;
  return after[unit] > Math.max(usual + least, OVER_BASE * usual);
}

const queueOf = (unit: Unit, what: string): Kind => ({
  unit,
  // A much faster server can outrun a queue's workers, by up to a job for each further request.
  isSuspect: (start) =>
    exceeds(unit, start, Math.max(LEAST.items, start.after.answers - OVER_BASE * start.before.answers)),
  weighedIn: unit,
  what,
  format: whole,
});

const KINDS: readonly Kind[] = [
  {
    unit: 'files',
    isSuspect: (start) => exceeds('files', start, LEAST.files),
    weighedIn: 'diskBytes',
    what: 'files on disk',
    format: String,
  },
  {
    unit: 'diskBytes',
    isSuspect: (start) =>
      exceeds('diskBytes', start, Math.max(LEAST.diskBytes, LEAST.diskBytesEach * start.after.answers)),
    weighedIn: 'diskBytes',
    what: 'data on disk',
    format: bytes,
  },
  {
    unit: 'heapBytes',
    isSuspect: ({ before, after }) =>
      before.heapBytes > 0 && after.heapBytes > before.heapBytes + LEAST.heapBytes,
    weighedIn: 'heapBytes',
    what: 'live objects in its heap',
    format: bytes,
  },
  queueOf('items', 'keys or queued items in Redis that never expire'),
  queueOf('rows', 'rows in PostgreSQL that its workers have yet to reach'),
];

export function leftoversOf(from: TrialRecord, to: TrialRecord): Leftovers {
  // Rows that nothing is working on may need no work.
  const queues = to.result.backlogs?.filter(({ isWorkedOn }) => isWorkedOn).map(({ table }) => table);
  const countOf = ({ result }: TrialRecord): Count => ({
    ...joinSteps(result.series ?? []),
    files: result.writtenFiles ?? 0,
    diskBytes: result.writtenBytes ?? 0,
    heapBytes: result.liveHeapBytes ?? 0,
    items: Math.max(0, result.addedItems ?? 0),
    itemBytes: Math.max(0, result.addedItemBytes ?? 0),
    rows: sum((result.backlogs ?? []).map(({ table, rows }) => (queues?.includes(table) ? rows : 0))),
  });
  const [before, after] = [countOf(from), countOf(to)];
  // The same records can be a few strings or many members. Only those of a queue count whatever their size.
  const isQueue = to.result.statements?.some(({ name }) => TAKES_FROM_QUEUE.test(name));
  const isReshaped = !isQueue && before.itemBytes > 0 && !exceeds('itemBytes', { before, after }, 0);
  return { before, after: isReshaped ? { ...after, items: 0 } : after };
}

/** The end of a sentence, unless nothing piles up, or the far longer `look` shows that it ends. */
export function pilingUp(starts: readonly Leftovers[], look?: Leftovers): string | undefined {
  for (const kind of KINDS) {
    const { unit, isSuspect, what, format } = kind;
    const suspect = starts.findLast(isSuspect);
    if (!suspect || (look && !(isSuspect(look) && goesOn(kind, suspect, look)))) continue;
    const { before, after } = look ?? suspect;
    return `leaves ever more ${what}: ${format(after[unit])} after ${Math.round(after.seconds)} s, against ${format(before[unit])}.`;
  }
  return undefined;
}

/** From two starts, since one count holds what was there before the load. */
function goesOn({ unit, weighedIn }: Kind, start: Leftovers, look: Leftovers): boolean {
  const excessOf = ({ before, after }: Leftovers): number => after[unit] - before[unit];
  const addedForEach = (side: keyof Leftovers): number =>
    (look[side][weighedIn] - start[side][weighedIn]) / (look[side].answers - start[side].answers);
  return (
    excessOf(look) / excessOf(start) - 1 > SHARE_OF_GROWTH * (look.after.answers / start.after.answers - 1) &&
    addedForEach('after') >= OVER_BASE * addedForEach('before')
  );
}

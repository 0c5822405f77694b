// What the server's host finds after the load: statements, functions, and what the server has left behind.
import { sum } from '../../common/sum';
import { NO_OWN_CODE } from '../../workload';
import { backlogsOf } from '../backlog';
import { functionTimes, ownFrames, readProfile } from '../profile';
import { readStatements } from '../statements';
import type { TrialResult } from '../trial';
import { Archive } from './archive';
import type { TrialPlan } from './plan';
import { readVariantAnswers } from './variant-answers';

/** They may hold a user's values, so only what is read from them is kept. */
const RAW = /^(statements-.*|profile\/(perf\.txt\.gz|python\.json))$/;

const UNSEEN_HEAP =
  "jcmd could not count the JVM's live objects, so a leak within its heap is not seen. Install a JDK on the server's host.";

export interface Details {
  readonly figures: Pick<
    TrialResult,
    | 'statements'
    | 'functions'
    | 'writtenFiles'
    | 'writtenBytes'
    | 'liveHeapBytes'
    | 'addedItems'
    | 'addedItemBytes'
    | 'backlogs'
    | 'variantAnswers'
  >;
  readonly folded?: Buffer | null;
  readonly notices: readonly string[];
  /** The server's archive, as it may be kept. */
  readonly kept: Archive;
}

export function readDetails(
  plan: TrialPlan,
  archive: Archive,
  requests: number,
  cpuUs: TrialResult['cpuUsPerRequest'],
): Details {
  const { spec, workload } = plan;
  const counted = (when: string): string => archive.text(`statements-${when}.txt`);
  const { statements, notices } = readStatements(counted('before'), counted('after'), requests);
  const profile = spec.profile ? readProfile(archive.folder('profile').files) : undefined;
  const { samples, built } = profile?.sampled ?? {};
  const isOwn = built && ownFrames(workload.ownCode ?? NO_OWN_CODE, built);
  const [writtenFiles, writtenBytes] = archive.text('written.txt').split(' ').map(Number);
  const liveHeapBytes = sum(archive.text('heaps.txt').split('\n').map(Number));
  const [before = '', after = ''] = ['before', 'after'].map((when) => archive.text(`items-${when}.txt`));
  const totalIn = (text: string, unit: string): number =>
    sum([...text.matchAll(new RegExp(`^${unit} (\\d+)$`, 'gm'))].map(([, count]) => Number(count)));
  const refusal = /^ERROR: (.*)/m.exec(before + after)?.[1];
  const [addedItems, addedItemBytes] = ['items', 'bytes'].map((unit) =>
    refusal ? 0 : totalIn(after, unit) - totalIn(before, unit),
  );
  const backlogs = backlogsOf(counted('before'), counted('after'), counted('later'));
  return {
    figures: {
      ...(writtenBytes && { writtenFiles, writtenBytes }),
      ...(liveHeapBytes && { liveHeapBytes }),
      ...(addedItems && { addedItems, addedItemBytes }),
      variantAnswers: readVariantAnswers(plan, archive),
      ...(backlogs.length > 0 && { backlogs }),
      ...(archive.has('statements-after.txt') && notices.length === 0 && { statements }),
      ...(samples && isOwn && cpuUs && { functions: functionTimes(samples, isOwn, cpuUs) }),
    },
    folded: profile?.folded,
    notices: [
      ...notices,
      ...(profile?.notices ?? []),
      ...(Number.isNaN(liveHeapBytes) ? [UNSEEN_HEAP] : []),
      ...(refusal ? [`Redis's keys were not counted, so a queue that grows is not seen. ${refusal}`] : []),
    ],
    kept: new Archive(Object.fromEntries(Object.entries(archive.files).filter(([path]) => !RAW.test(path)))),
  };
}

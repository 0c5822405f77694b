import { UsageError } from '../../common/errors';
import { workloadLoader } from '../../workload';
import type { Arm, Design } from '../design';
import type { History } from '../history';
import type { ExperimentRecord, TrialRecord } from '../journal/records';
import { typeOf } from '../types';

export type Fingerprints = Pick<ExperimentRecord, 'builds' | 'requests'>;

/** By each of the design's servers, ids that change with its source and with its requests. */
export async function fingerprintsOf(design: Design): Promise<Required<Fingerprints>> {
  const load = workloadLoader();
  const servers = new Set(
    typeOf(design)
      .specs(design)
      .map(({ server }) => server),
  );
  const workloads = await Promise.all(
    [...servers].map(async (server) => [server, await load({ server })] as const),
  );
  return {
    builds: Object.fromEntries(workloads.map(([server, { hostServer }]) => [server, hostServer])),
    requests: Object.fromEntries(workloads.map(([server, { requestsDigest }]) => [server, requestsDigest])),
  };
}

export async function checkSameWorkloads(
  record: Pick<ExperimentRecord, 'design'> & Fingerprints,
): Promise<void> {
  const now = await fingerprintsOf(record.design);
  for (const [part, what] of [
    ['requests', 'list of requests'],
    ['builds', 'source'],
  ] as const) {
    const changed = Object.entries(record[part] ?? {}).find(([server, id]) => id !== now[part][server]);
    if (!changed) continue;
    throw new UsageError(
      `The ${what} of ${changed[0]} has changed since the experiment began, and trials from before and after ` +
        'cannot be mixed. Put it back as it was, or run the experiment afresh.',
    );
  }
}

/** Only the host knows what an image's tag stands for, and so only a trial can show that it has moved. */
export function checkSameImage(arm: Arm, { host, result }: TrialRecord, history: History): void {
  const first = history.attempts(arm.id).find((trial) => trial.host === host && trial.result.image);
  if (!first || !result.image || first.result.image === result.image) return;
  throw new UsageError(
    `The image of ${arm.label} was ${first.result.image} when the experiment began, and is now ${result.image}. ` +
      'Their trials cannot be mixed. Move its tag back, or run the experiment afresh.',
  );
}

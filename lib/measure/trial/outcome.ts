import { mergeMeasurements } from '../load-tools';
import { requestsOf } from '../load-tools/job';
import { readProfile } from '../profile';
import type { TrialMethod, TrialOutcome } from '../trial';
import type { Archive } from './archive';
import type { ClientEvidence, ServerEvidence } from './evidence';
import { judgeFailedStart, judgeTrial } from './judge';
import type { TrialPlan } from './plan';
import type { Prepared } from './server-side';

/** What the hosts found in one arm's trial. */
export interface Findings {
  readonly server: ServerEvidence;
  readonly clients: readonly ClientEvidence[];
  /** By the name to keep it under: `server`, and each client's. */
  readonly archives: Readonly<Record<string, Archive>>;
}

export function outcomeOf(
  { spec, place, workload }: TrialPlan,
  { server, clients, archives }: Findings,
  method: TrialMethod,
  notices: readonly string[],
): TrialOutcome {
  const measurements = clients.flatMap(({ measurement }) => measurement ?? []);
  const profile = spec.profile ? readProfile(archives.server!.folder('profile').files) : undefined;
  const requests = requestsOf({ workload, shape: spec.shape, url: '', threads: 1 });
  const evidence = {
    shape: spec.shape,
    expect: workload.expect,
    onlyRequest: requests.length === 1 ? requests[0] : undefined,
    sharedKernel: place.lab.identity.sharedKernel,
    server,
    clients,
    measurement: measurements.length === clients.length ? mergeMeasurements(measurements) : null,
  };
  const result = {
    ...judgeTrial(evidence, [...notices, ...workload.notices, ...(profile?.notices ?? [])]),
    method,
  };
  if (!result.valid) place.applied = undefined;
  if (place.applied) place.applied.trials++;
  return {
    result,
    files: { ...packed(archives), ...(profile?.folded && { 'stacks.folded': profile.folded }) },
  };
}

export function failedStart({ status, archive }: Prepared, method: TrialMethod): TrialOutcome {
  return { result: { ...judgeFailedStart(status), method }, files: packed({ server: archive }) };
}

const packed = (archives: Findings['archives']): Record<string, Buffer> =>
  Object.fromEntries(Object.entries(archives).map(([name, archive]) => [`${name}.tar.gz`, archive.pack()]));

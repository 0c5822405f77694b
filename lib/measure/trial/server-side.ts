import { messageOf } from '../../common/errors';
import { applyTuning, parseStatus } from '../../labs/engine';
import type { HostStatus } from '../../labs/engine/status';
import { AccessLost, type Host } from '../../labs/lab';
import { settle } from '../../common/settle';
import { parseTuning, planFor, planText } from '../../tuning';
import type { Locality } from '../diagnosis';
import { curlConfiguration } from '../../workload';
import { type Archive, type Files, inFolder } from './archive';
import { linkOf } from './client-side';
import type { Response, ServerEvidence } from './evidence';
import { armKey, hasBriefChecks, originOf, type TrialPlan } from './plan';
import { jobText, runStep, wordsText } from './step';
import { variantFiles } from './variant-answers';

/** Preparing may compile a variant of the server, and finishing may unwind a profile. */
const STEP_TIMEOUT_SECONDS = 1800;
/** Headers that describe another request's body, or that HTTP/2 forbids. */
const NOT_FOR_PROBES = /^(content-|connection$|transfer-encoding$|accept-encoding$)/i;
/** Copies of the local lab share the server's CPUs, where a crowd of slow starters would miss their timeouts. */
const HOSTS_AT_ONCE = 4;

export interface ServerJob {
  readonly takesTurns: boolean;
  /** The start has a horizon. */
  readonly isLong?: boolean;
  /** The path of the locality meter. */
  readonly steer?: string;
  readonly pySpy?: string;
  readonly signal?: AbortSignal;
}

/** An arm after its tuning was applied and its server started. */
export interface Prepared {
  /** With the requests that its login gave. */
  readonly plan: TrialPlan;
  /** `failed` if either went wrong, or the login did. */
  readonly status: HostStatus;
  readonly archive: Archive;
}

/** Starts each arm's server afresh, rebooting first if its tuning needs that. */
export async function prepareServers(plans: readonly TrialPlan[], job: ServerJob): Promise<Prepared[]> {
  const attempt = (): Promise<Prepared[]> => prepareOnce(plans, job);
  const isPending = ({ status }: Prepared): boolean => status.state === 'pending-reboot';
  const prepared = await attempt();
  const pending = prepared.find(isPending)?.plan;
  if (!pending) return settle(prepared.map(logIn));

  const { place, spec, workload } = pending;
  await applyTuning(place.lab, spec.tuning, { server: workload.hostServer, signal: job.signal });
  const rebooted = await attempt();
  if (!rebooted.some(isPending)) return settle(rebooted.map(logIn));
  throw new Error(`The server rebooted and still lacks part of ${spec.tuning}. See \`tunelab status\`.`);
}

async function logIn(prepared: Prepared): Promise<Prepared> {
  const { plan, status } = prepared;
  const { workload, place } = plan;
  if (status.state === 'failed' || !workload.logIn) return prepared;
  try {
    const requests = await workload.logIn(place.lab.server, originOf(plan, 0));
    return { ...prepared, plan: { ...plan, workload: { ...workload, requests } } };
  } catch (error) {
    if (error instanceof AccessLost) throw error;
    return { ...prepared, status: { ...status, state: 'failed', reason: messageOf(error) } };
  }
}

async function prepareOnce(plans: readonly TrialPlan[], job: ServerJob): Promise<Prepared[]> {
  const known = plans.map(({ place, spec }) =>
    place.applied?.arm === armKey(spec) ? place.applied : undefined,
  );
  for (const [index, { place }] of plans.entries()) place.applied = known[index];
  const archives = await onServers(plans, job, (index) => ({
    ...requestOf(plans[index]!, job),
    ...variantFiles(plans[index]!),
  }));
  return plans.map((plan, index) => {
    const archive = archives[index]!;
    const status = startedStatus(plan, archive, known[index]?.status);
    // Anyone may change a host that outlives the command, so it converges for every trial.
    const isKept = status.state === 'converged' && plan.place.lab.identity.kind === 'local';
    plan.place.applied = isKept ? (known[index] ?? { arm: armKey(plan.spec), status, trials: 0 }) : undefined;
    return { plan, status, archive };
  });
}

export function startedStatus(
  { place }: Pick<TrialPlan, 'place'>,
  archive: Archive,
  known?: HostStatus,
): HostStatus {
  const reason = archive.text('start.error').trim();
  if (known) return archive.has('processes.txt') ? known : { ...known, state: 'failed', reason };
  const printed = archive.text('status-before.json');
  if (!printed) throw new Error(`On the ${place.lab.server.name}: ${reason}`);
  return parseStatus(printed);
}

/** Applies each tuning in turn and starts its server, all in one command. */
export async function tryTunings(
  host: Host,
  arms: readonly { tuning: string; server: string }[],
  signal?: AbortSignal,
): Promise<Archive[]> {
  const folders = arms.map((_, instance) => folderOf({ instance }));
  const files = arms.map(({ tuning, server }, at) =>
    inFolder(folders[at]!, {
      job: jobText({ server, brief: 'yes' }),
      plan: planText(planFor(parseTuning(tuning))),
    }),
  );
  const options = { timeoutSeconds: 4 * STEP_TIMEOUT_SECONDS, signal };
  const found = await runStep(host, 'prepare', Object.assign({}, ...files), options);
  return folders.map((folder) => found.folder(folder));
}

/** Reads the servers' counters, checks and stops them. Gives all that was found since they started. */
export const finishServers = (plans: readonly TrialPlan[], job: ServerJob): Promise<Archive[]> =>
  onServers(plans, job);

/** One step on each host, for all of its arms: `prepare` with their requests, or else `finish`. */
async function onServers(
  plans: readonly TrialPlan[],
  { signal }: ServerJob,
  requestFor?: (index: number) => Files,
): Promise<Archive[]> {
  const archives: Archive[] = [];
  const visit = async (host: Host): Promise<void> => {
    const arms = [...plans.entries()].filter(([, { place }]) => place.lab.server === host);
    const request =
      requestFor &&
      Object.assign({}, ...arms.map(([index, { place }]) => inFolder(folderOf(place), requestFor(index))));
    const options = { timeoutSeconds: STEP_TIMEOUT_SECONDS, signal };
    const found = await runStep(host, request ? 'prepare' : 'finish', request ?? null, options);
    for (const [index, { place }] of arms) archives[index] = found.topWith(found.folder(folderOf(place)));
  };
  const hosts = new Set(plans.map(({ place }) => place.lab.server)).values();
  const work = async (): Promise<void> => {
    for (const host of hosts) await visit(host);
  };
  await settle(Array.from({ length: HOSTS_AT_ONCE }, work));
  return archives;
}

/** The host takes them in alphabetical order, and applying the first instance stops the others. */
const folderOf = ({ instance }: { instance: number }): string => String(instance).padStart(3, '0');

export function requestOf(plan: TrialPlan, { takesTurns, isLong, steer, pySpy }: ServerJob): Files {
  const { spec, place, workload } = plan;
  const job = jobText({
    brief: takesTurns && hasBriefChecks(place) ? 'yes' : undefined,
    instance: place.instance || undefined,
    server: workload.hostServer,
    port: plan.port,
    has_services: workload.services.length > 0 ? 'yes' : undefined,
    profile: spec.profile ? 'yes' : undefined,
    patience: plan.patienceSeconds,
    is_long: isLong ? 'yes' : undefined,
    takes_turns: takesTurns ? 'yes' : undefined,
    steer,
    py_spy: pySpy,
  });
  const launchers = spec.profile
    ? plan.clients.flatMap((host, at) => (host.launcher ? [host.launcher(linkOf(plan, at))] : []))
    : [];
  return {
    job,
    ...Object.fromEntries(launchers.map((words, at) => [`client-${at}.words`, wordsText(words)])),
    'curl.conf': probeConfiguration(plan),
    ...(!place.applied && { plan: planText(planFor(plan.tuning)) }),
  };
}

/** The expected request, with the load's own headers, since they may choose a site or grant access. */
function probeConfiguration(plan: TrialPlan): string {
  const { expect, requests, protocol } = plan.workload;
  const headers = Object.entries(requests[0]?.headers ?? {}).filter(([name]) => !NOT_FOR_PROBES.test(name));
  return curlConfiguration({ url: originOf(plan, 0) + expect.path, protocol, headers }, ['path-as-is']);
}

/** All but the counters and CPU time, which come from the recording. */
export function readServer({ plan, status }: Omit<Prepared, 'archive'>, archive: Archive): ServerEvidence {
  const response = (when: string): Response => ({
    status: Number(archive.text(`response-${when}.status`)),
    body: archive.text(`response-${when}.body`),
    error: archive.text(`response-${when}.error`),
  });
  const locality = archive.text('locality.json');
  return {
    name: plan.place.lab.server.name,
    before: status,
    ...(archive.has('status-after.json') && {
      after: parseStatus(archive.text('status-after.json')),
      responses: { before: response('before'), after: response('after') },
    }),
    locality: locality ? (JSON.parse(locality) as Locality) : undefined,
    log: archive.text('server.log'),
  };
}

/** With RPS or threaded NAPI, packets are handled on CPUs where no process of the trial may be running. */
export const movesPackets = ({ tweaks }: HostStatus): boolean =>
  tweaks.some(({ settings }) =>
    settings.some(({ kind, state }) => state === 'changed' && (kind === 'rps' || kind === 'napi')),
  );

// Runs a round's slices: the server's host orders and records them, and the clients send the load.
import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { settle } from '../../common/settle';
import type { Host } from '../../labs/lab';
import {
  parseRecording,
  type ReportReader,
  type Slice,
  sliceText,
  STEP_SECONDS,
  type Stretch,
} from '../recording';
import { type Archive, type Files, inFolder } from './archive';
import { linkOf, loadFiles, readReport } from './client-side';
import type { Equipment } from './equipment';
import type { Prepared } from './server-side';
import { jobText, runStep, wordsText } from './step';

/** The conductor listens just below the second server's port. */
const PORT_OFFSET = 99;
const POLL = { seconds: 0.25, shareOfWait: 0.05 };
/** For the recorder's command to reach its host. */
const PATIENCE_SECONDS = 120;

/** A line of userdata/trial/record.sh's schedule. */
export type Order = Slice | string;

export interface Score {
  readonly orders: readonly Order[];
  /** These follow, again and again, until `rest` gives what comes after them. */
  readonly open?: {
    readonly slices: readonly Slice[];
    rest(soFar: readonly Stretch[]): readonly Order[] | undefined;
  };
  /** Each slice that a tool may have to run afresh for. */
  readonly lengths: readonly Slice[];
  /** After this long, whatever the round left running on a host ends by itself. */
  readonly lifetimeSeconds: number;
  /** Where the host switches between the arms: what it needs of each, and the time for all passes. */
  readonly alternation?: { readonly requests: readonly Files[]; readonly seconds: number };
}

/** With the archive of `prepare`, unless the arms alternate. */
type Conductable = Pick<Prepared, 'plan'> & Partial<Prepared>;

export interface Conducted {
  readonly stretches: readonly Stretch[];
  readonly recorder: Archive;
  /** In the order of the lab's clients. */
  readonly clients: readonly Archive[];
}

const lineOf = (order: Order): string => (typeof order === 'string' ? order : `slice ${sliceText(order)}`);

/** `arms` are by their places in the round. The hosts of the first that has the most clients conduct. */
export async function conduct(
  arms: ReadonlyMap<number, Conductable>,
  { orders, open, lengths, lifetimeSeconds, alternation }: Score,
  equipment: Equipment,
  signal?: AbortSignal,
): Promise<Conducted> {
  const { plan } = [...arms.values()].sort((a, b) => b.plan.clients.length - a.plan.clients.length)[0]!;
  const { server, identity } = plan.place.lab;
  const shared = {
    round: randomUUID(),
    token: randomUUID(),
    port: plan.workload.port + PORT_OFFSET,
    lifetime: lifetimeSeconds,
    cycle: alternation?.requests.length,
  };
  const prefix = alternation ? 'arm-' : '';
  const reader: ReportReader = (arm, report) =>
    readReport('', report, arms.get(arm % (shared.cycle ?? Infinity))!.plan).measurement;
  const lines = [...orders.map(lineOf), ...(open ? [`repeat ${open.slices.map(sliceText).join(';')}`] : [])];
  const recording: Files = {
    ...forEach(
      arms,
      prefix,
      ({ plan: { place }, archive }, arm) =>
        alternation?.requests[arm] ?? {
          'hook.words':
            wordsText(place.lab.server === server ? [] : place.lab.server.launcher!()) +
            archive!.text('hook.words'),
        },
    ),
    processes: [...arms]
      .map(([arm, { archive }]) => archive?.text('processes.txt').replace(/^(?=.)/gm, `${arm}/`))
      .join(''),
    schedule: `${lines.join('\n')}\n`,
    job: jobText({
      ...shared,
      recorder: await equipment.program(server, 'tunelab-record', signal),
      clients: plan.clients.length,
      spare_cpus:
        identity.kind === 'local' ? plan.clients.flatMap((host) => equipment.cpusOf(host)).join() : '',
      step_ms: STEP_SECONDS * 1000,
      seconds: alternation && Math.floor(alternation.seconds),
    }),
  };
  const requests = await settle(
    plan.clients.map(async (host, client): Promise<Files> => {
      const files = new Map<number, Files>();
      for (const [arm, own] of arms)
        if (own.plan.clients[client])
          files.set(arm, await loadFiles(own.plan, { client, host, lengths }, equipment, signal));
      const job = {
        ...shared,
        number: client,
        address: plan.addresses[linkOf(plan, client)],
        arms: alternation ? '' : [...files.keys()].join(' '),
        patience: PATIENCE_SECONDS,
        counters: arms.size === 1 || !identity.sharedKernel ? 'yes' : undefined,
      };
      return { ...forEach(files, prefix, (own) => own), job: jobText(job) };
    }),
  );

  const [failed, ended] = [new AbortController(), new AbortController()];
  const options = {
    timeoutSeconds: lifetimeSeconds + PATIENCE_SECONDS,
    signal: AbortSignal.any([failed.signal, ...(signal ? [signal] : [])]),
  };
  const orAbort = <T>(work: Promise<T>): Promise<T> =>
    work.catch((error: unknown) => {
      failed.abort(error);
      throw failed.signal.reason;
    });
  const [recorder, , ...clients] = await settle([
    orAbort(runStep(server, alternation ? 'alternate' : 'record', recording, options)).finally(() =>
      ended.abort(),
    ),
    open &&
      orAbort(steer(server, shared.round, (text) => open.rest(parseRecording(text, reader)), ended.signal)),
    ...plan.clients.map((host, client) =>
      orAbort(runStep(host, 'load', requests[client]!, { ...options, link: linkOf(plan, client) })),
    ),
  ]);
  return { stretches: parseRecording(recorder.text('recording.txt'), reader), recorder, clients };
}

function forEach<T>(
  arms: ReadonlyMap<number, T>,
  prefix: string,
  filesOf: (arm: T, index: number) => Files,
): Files {
  return Object.assign({}, ...[...arms].map(([index, arm]) => inFolder(prefix + index, filesOf(arm, index))));
}

/** Watches the recording while the load goes on, until it shows how the round should continue. */
async function steer(
  server: Host,
  round: string,
  restAfter: (recording: string) => readonly Order[] | undefined,
  ended: AbortSignal,
): Promise<void> {
  const ask = async (...words: string[]): Promise<string> => {
    const { exitCode, stdout, stderr } = await server.run(['tunelab-host', 'trial', ...words]);
    if (exitCode !== 0)
      throw new Error(`The ${server.name} failed in the trial's step "${words[0]}". ${stderr.trim()}`);
    return stdout;
  };
  for (const started = performance.now(); !ended.aborted;) {
    await sleep(POLL.seconds * 1000 + POLL.shareOfWait * (performance.now() - started));
    const rest = ended.aborted ? undefined : restAfter(await ask('peek', round));
    if (rest) return void (await ask('more', ...rest.map(lineOf)));
  }
}

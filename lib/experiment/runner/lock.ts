import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, readlinkSync, rmSync, writeFileSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { hostname } from 'node:os';
import { join } from 'node:path';
import { z } from 'zod';
import { hasCode, messageOf, UsageError } from '../../common/errors';
import type { Host, Lab } from '../../labs/lab';
import { runProcess } from '../../labs/run-process';
import { cacheDir } from '../../common/paths';

/** Covers a step that overruns, and clocks that differ between two users' machines. */
const SLACK_SECONDS = 300;
/** Writes $3 to the file $1 if it still holds $2, and prints what it holds then. */
const COMPARE_AND_SWAP = '[ "$(cat "$1")" != "$2" ] || printf %s "$3" >"$1"; cat "$1"';
const READ = '[ ! -e "$1" ] || cat "$1"';

const holderSchema = z.object({
  id: z.string(),
  /** What the refusal of a second experiment says about the first. */
  description: z.string(),
  machine: z.string(),
  pidSpace: z.string(),
  pid: z.number().int().positive(),
  expiresAt: z.number(),
});
type Holder = z.infer<typeof holderSchema>;

export interface LockPlace extends Pick<Host, 'run' | 'put'> {
  readonly path: string;
}

export interface Lock {
  /** Keeps the lock for a step of this length. Rejects if another experiment has taken it. */
  hold(seconds: number): Promise<void>;
  release(): Promise<void>;
}

/** On the server, where every user of the lab looks. A local lab's hosts are new each time, but not its CPUs. */
export function lockPlaceOf({ identity, server, servers, clients }: Lab): LockPlace {
  if (identity.kind !== 'local') {
    // An experiment outlives any one of several servers, but not a client.
    const host = (servers && clients.find(({ untuned }) => !untuned)) ?? server;
    return { path: 'experiment.lock', run: host.run.bind(host), put: host.put.bind(host) };
  }
  mkdirSync(cacheDir(), { recursive: true });
  return { path: join(cacheDir(), `local-${identity.name}.lock`), run: runProcess, put: writeFile };
}

export async function acquireLock(place: LockPlace, description: string): Promise<Lock> {
  const self = { id: randomUUID(), description, ...whereAmI() };
  let expiresAt = 0;
  const text = (): string => JSON.stringify({ ...self, expiresAt });

  const hold = async (seconds: number): Promise<void> => {
    const [now, written] = [Date.now(), expiresAt === 0 ? '' : text()];
    if (expiresAt > now + (seconds + SLACK_SECONDS / 2) * 1000) return;
    const hasLapsed = expiresAt <= now;
    expiresAt = now + (seconds + SLACK_SECONDS) * 1000;
    try {
      // Nobody takes a live lock, so a plain write renews it, and that costs no remote command.
      await (hasLapsed ? claim(place, written, text()) : place.put(place.path, text()));
    } catch (error) {
      expiresAt = 0;
      throw error;
    }
  };
  await hold(0);
  return { hold, release: async () => void (await swap(place, text(), '')) };
}

/** Does the work while no other tunelab can write to the results folder. */
export async function withFolderLock<T>(dir: string, work: () => Promise<T>): Promise<T> {
  const path = join(dir, '.lock');
  const holder = existsSync(path) ? parseHolder(readFileSync(path, 'utf8')) : null;
  if (holder && !isAlive(holder)) rmSync(path, { force: true });
  const self: Holder = {
    id: randomUUID(),
    description: dir,
    ...whereAmI(),
    expiresAt: Number.MAX_SAFE_INTEGER,
  };
  try {
    writeFileSync(path, JSON.stringify(self), { flag: 'wx' });
  } catch (error) {
    if (!hasCode(error, 'EEXIST')) throw new UsageError(`Cannot write to ${dir}: ${messageOf(error)}.`);
    const who = holder ? `process ${holder.pid} on ${holder.machine}` : 'another process';
    throw new UsageError(`${dir} is being written by ${who}. Wait for it. If it has died, delete ${path}.`);
  }
  return work().finally(() => rmSync(path, { force: true }));
}

async function claim(place: LockPlace, expected: string, mine: string): Promise<void> {
  for (
    let found = await swap(place, expected, mine);
    found !== mine;
    found = await swap(place, found, mine)
  ) {
    const holder = parseHolder(found);
    if (holder && isAlive(holder)) throw new Error(describeHolder(holder));
  }
}

/** Null when the lab is free, or its holder has died. */
export async function liveHolder(place: LockPlace, signal?: AbortSignal): Promise<Holder | null> {
  const holder = parseHolder(await outputOf(place, ['sh', '-c', READ, 'sh', place.path], signal));
  return holder && isAlive(holder) ? holder : null;
}

export function describeHolder({ description, pid, machine, expiresAt }: Holder): string {
  return (
    `The lab is in use by ${description} (process ${pid} on ${machine}). ` +
    `Wait for it, or stop it. If it has died, its lock lapses at ${new Date(expiresAt).toISOString()}.`
  );
}

function swap(place: LockPlace, expected: string, next: string): Promise<string> {
  const { path } = place;
  return outputOf(place, ['flock', path, 'sh', '-c', COMPARE_AND_SWAP, 'sh', path, expected, next]);
}

async function outputOf(
  { run, path }: LockPlace,
  command: readonly string[],
  signal?: AbortSignal,
): Promise<string> {
  const { exitCode, stdout, stderr } = await run(command, { signal });
  if (exitCode !== 0) throw new Error(`Cannot use the lab's lock, ${path}: ${stderr.trim()}`);
  return stdout.replace(/\n+$/, '');
}

/** Null for an empty or half-written lock, which holds nothing. */
function parseHolder(text: string): Holder | null {
  try {
    return holderSchema.parse(JSON.parse(text));
  } catch {
    return null;
  }
}

function whereAmI(): Pick<Holder, 'machine' | 'pidSpace' | 'pid'> {
  const pidSpace = existsSync('/proc/self/ns/pid') ? readlinkSync('/proc/self/ns/pid') : '';
  return { machine: hostname(), pidSpace, pid: process.pid };
}

/** A process on this machine can be looked for. One elsewhere counts as alive until its lock lapses. */
function isAlive({ machine, pidSpace, pid, expiresAt }: Holder): boolean {
  if (expiresAt <= Date.now()) return false;
  const here = whereAmI();
  if (machine !== here.machine || pidSpace !== here.pidSpace) return true;
  try {
    process.kill(pid, 0);
    // A killed process that nobody has reaped still takes signals.
    return !pidSpace || !/\) Z /.test(readFileSync(`/proc/${pid}/stat`, 'utf8'));
  } catch (error) {
    return hasCode(error, 'EPERM');
  }
}

import { setTimeout as sleep } from 'node:timers/promises';
import { guestNamed } from '../../lib/labs/vm/provider';
import { start, TUNELAB, until } from '../rigs/command';
import { inGuest } from '../rigs/guest';

/** A guest named here outlives the run, so that `-t` can take it through one scenario at a time. */
export const keptGuest = process.env.TUNELAB_TEST_GUEST;
export const HELLO = '{"message":"Hello, World!"}';

export function guestLab(purpose) {
  const name = `${keptGuest ?? `test-${process.pid}`}-${purpose}`;
  const guest = guestNamed(name);

  /** Starts the real command on the guest's lab. */
  const begin = (command, ...args) =>
    start([...TUNELAB, command, '--lab', 'vm', '--name', name, '--yes', ...args]);
  const attempt = (...words) => begin(...words).done;

  /** The JSON of a command that must succeed. */
  async function succeed(command, ...args) {
    const { status, stdout, stderr } = await attempt(command, '--json', ...args);
    if (status === 0) return JSON.parse(stdout);
    const reason = /"state": ?"failed"[^]*?"reason": ?(.*)/.exec(stdout)?.[1].slice(0, 2000) ?? '';
    throw new Error(`tunelab ${command} ${args.join(' ')} exited ${status}:\n${stderr}${reason}`);
  }
  return { name, guest, begin, attempt, succeed, sh: (script) => inGuest(guest, script) };
}

/** The Debian guest that most scenarios share. */
export const { guest, begin, attempt, succeed, sh } = guestLab('debian');

/** Asks seldom, since each question takes CPU from the guest. */
export const patiently = (what, check) => until(what, () => sleep(1000).then(check), 1800);

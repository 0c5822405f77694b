import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { UsageError } from '../common/errors';
import { didYouMean, matchName } from '../tuning';
import { BUILT_IN_SERVERS, builtInWorkload } from './built-in';
import { type Commit, commitOf, git } from './git';
import { findKnob } from './knobs';
import { PACKAGED_SERVERS, packagedFile } from './ready';
import type { KnobValues, Workload, WorkloadChoice } from './types';
import { commitsSince } from './versions';

export { type Network, NETWORK_PRESETS, networkText, parseNetwork } from './network';
export { BUILT_IN_SERVERS, type Commit };
export { curlConfiguration } from './curl-configuration';
export { requestDifference } from './difference';
export { forgetSecrets } from './forget';
export { hasManyKeys } from './keys';
export { describeKnobs, knobCombinations } from './knobs';
export { NO_OWN_CODE, type OwnCode } from './own-code';
export { READY_SERVERS } from './ready';
export { hideSecrets } from './secrets';
export type * from './types';
export { type Variants, variantsOf } from './variants';

/** What `init` writes. */
export const WORKLOAD_FILE = 'tunelab.yaml';

const NAMES = [...BUILT_IN_SERVERS, ...PACKAGED_SERVERS];

/** The workload file that a folder stands for, if it has one. */
export function workloadFileIn(folder: string): string | undefined {
  const found = [WORKLOAD_FILE, 'tunelab.yml', 'tunelab.json']
    .map((name) => join(folder, name))
    .filter(existsSync);
  if (found.length > 1)
    throw new UsageError(`There are both ${found.join(' and ')}. Remove one, or name the file.`);
  return found[0];
}

export function findFile(given: string): string {
  const found = statSync(given, { throwIfNoEntry: false });
  const file = found?.isDirectory() ? workloadFileIn(given) : found && given;
  if (file) return file;
  if (found || /[./]/.test(given)) {
    const missing = found ? join(given, WORKLOAD_FILE) : given;
    throw new UsageError(`There is no workload file ${missing}. \`tunelab init\` writes one.`);
  }
  throw new UsageError(
    `There is no server "${given}". ${didYouMean(given, NAMES)} Give a workload file, or one of ${NAMES.join(', ')}.`,
  );
}

/** A name wins over a file: write ./node for that. */
async function load({ server, commit }: WorkloadChoice): Promise<(knobs: KnobValues) => Workload> {
  const name = matchName(server, NAMES);
  if (name && BUILT_IN_SERVERS.includes(name)) {
    const workload = builtInWorkload(name);
    return (knobs) => {
      for (const typed of Object.keys(knobs)) findKnob(workload, typed);
      return workload;
    };
  }
  const file = name ? packagedFile(name) : findFile(server);
  // The file reader's libraries take a while to load, and most commands never need them.
  const { loadWorkloadFile } = await import('./file');
  return loadWorkloadFile(file, commit);
}

/** Reads each file and its source only once, so that an edit cannot reach an experiment that has begun. */
export function workloadLoader(): (choice: WorkloadChoice) => Promise<Workload> {
  const loaded = new Map<string, ReturnType<typeof load>>();
  return async (choice) => {
    const key = JSON.stringify([choice.server, choice.commit]);
    if (!loaded.has(key)) loaded.set(key, load(choice));
    return (await loaded.get(key)!)(choice.knobs ?? {});
  };
}

/** The workload that a `--server` value or an arm's spec stands for. */
export function loadWorkload(choice: string | WorkloadChoice): Promise<Workload> {
  return workloadLoader()(typeof choice === 'string' ? { server: choice } : choice);
}

function folderOf(server: string): string {
  if (!matchName(server, NAMES)) return dirname(findFile(server));
  throw new UsageError(`--base needs a server of your own, not ${server}. Add --server with its folder.`);
}

/** The commit that `ref` names, in the repository around a workload file. */
export const findCommit = async (server: string, ref: string): Promise<Commit> =>
  commitOf(folderOf(server), ref);

export const findCommitsSince = (server: string, base: string): ReturnType<typeof commitsSince> =>
  commitsSince(folderOf(server), base);

/** `modified` is about the files that git tracks, since results and logs land beside them. */
export async function workingTreeCommit(server: string): Promise<Commit & { readonly modified: boolean }> {
  const changes = await git(folderOf(server), 'status', '--porcelain', '--untracked-files=no');
  return { ...(await findCommit(server, 'HEAD')), modified: changes !== '' };
}

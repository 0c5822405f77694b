import { readFileSync } from 'node:fs';
import { messageOf, UsageError } from '../../common/errors';
import type { TestbedDescription } from '../../measure/testbed';
import { packagePath } from '../../common/paths';
import { shellCommand } from '../../common/shell-command';
import type { Design } from '../design';
import { History } from '../history';
import { openResults } from '../journal/read';
import { type ExperimentRecord, METHOD_VERSION, type Results } from '../journal/records';
import { createStore, type JournalStore, makeResultsFolder, reopenStore } from '../journal/write';
import { typeOf } from '../types';
import { isInOvertime, limitReached, secondsUsed } from '../verdict/budget';
import type { Fingerprints } from './builds';
import { withFolderLock } from './lock';
import { type RunControls, Runner, stamp } from './run';

/** A difference in any of these makes it another host, or the same one measuring differently. */
const IDENTIFYING_FACTS = [
  'machineId',
  'instanceId',
  'instanceType',
  'kernel',
  'cpuModel',
  'cpus',
  'interfaces',
  'driverVersion',
];
const RESTORE_SECONDS = 300;

export interface ExperimentOptions extends RunControls, Fingerprints {
  readonly design: Design;
  /** The results folder: new, or empty. */
  readonly dir: string;
  /** The words after `tunelab` that repeat the experiment. Default: none. */
  readonly command?: readonly string[];
  /** What `resume` needs to open the same lab. Default: none. */
  readonly labOptions?: Readonly<Record<string, unknown>>;
}

/** Measures the design, and ends by restoring the tuning it found, however it ends. */
export async function runExperiment(options: ExperimentOptions): Promise<Results> {
  const { dir } = options;
  makeResultsFolder(dir);
  await withFolderLock(dir, () => runInto(createStore(dir), options));
  return openResults(dir);
}

export async function runInto(store: JournalStore, options: Omit<ExperimentOptions, 'dir'>): Promise<void> {
  const { design, command = [], labOptions = {}, builds, requests } = options;
  const testbed = options.testbed.description;
  store.append({
    type: 'experiment',
    ...stamp(),
    version: version(),
    methodVersion: METHOD_VERSION,
    command,
    labOptions,
    builds,
    requests,
    design,
    testbed,
  });
  await runThenRestore(new Runner(new History(design, testbed.lab), store, options), testbed, options);
}

/** Makes the trials that are missing, or that `moreSeconds` pay for. Then restores the tuning that was first found. */
export function resumeExperiment(dir: string, controls: RunControls, moreSeconds?: number): Promise<Results> {
  return withFolderLock(dir, async () => {
    const results = openResults(dir);
    if (isComplete(results) && !moreSeconds) return results;
    checkSameMethod(results.experiment);
    checkSameHosts(results.experiment.testbed, controls.testbed.description);
    const history = historyToResume(results, moreSeconds);
    const store = reopenStore(dir);
    const stopping = moreSeconds ? history.phases.at(-1)!.stopping : undefined;
    store.append({ type: 'resumed', ...stamp(), version: version(), stopping });
    await runThenRestore(new Runner(history, store, controls), results.experiment.testbed, controls);
    return openResults(dir);
  });
}

export const isComplete = ({ finished, atCeiling }: Results): boolean => finished && !atCeiling;

export function historyToResume(results: Results, moreSeconds?: number): History {
  const open = { ...results, finished: false, atCeiling: false };
  if (!moreSeconds) return History.of(open);
  const [history, last] = [History.of(results), results.phases.at(-1)];
  if (!last?.stopping || typeOf(history.design).laterWork)
    throw new UsageError('--budget adds time to a comparison or a ladder that had a budget. Leave it out.');
  if (results.finished && limitReached(last, history) !== 'budget')
    throw new UsageError('This experiment did not run out of time, so --budget would add nothing.');
  const stopping = {
    ...last.stopping,
    budgetSeconds: secondsUsed([last], history) + moreSeconds,
    usualSeconds: undefined,
    purchases:
      (last.stopping.purchases ?? 0) + Number(results.finished) + Number(isInOvertime(last, history)),
  };
  return History.of({ ...open, phases: results.phases.with(-1, { ...last, stopping }) });
}

export function checkSameMethod({ methodVersion, command }: ExperimentRecord): void {
  if (methodVersion === METHOD_VERSION) return;
  throw new UsageError(
    'Another release of tunelab began this experiment, and measured by another method, so its trials cannot be ' +
      `mixed with new ones. \`tunelab report\` shows them. To start afresh: ${shellCommand(['tunelab', ...command])}`,
  );
}

export function checkSameHosts(first: TestbedDescription, now: TestbedDescription): void {
  // Of several servers, the experiment can go on with those that are left.
  const isGone = (host: string): boolean =>
    Boolean(now.lab.servers && first.lab.servers?.some(({ name }) => name === host)) && !now.hosts[host];
  const then = {
    ...first,
    hosts: Object.fromEntries(Object.entries(first.hosts).filter(([host]) => !isGone(host))),
  };
  const outline = ({ lab, hosts }: TestbedDescription): string =>
    `${lab.kind} with ${Object.keys(hosts).sort().join(', ')}`;
  const differences =
    outline(then) === outline(now)
      ? Object.keys(then.hosts).flatMap((host) =>
          IDENTIFYING_FACTS.flatMap((fact) => {
            const [was, is] = [then, now].map(({ hosts }) => hosts[host]?.[fact] ?? 'unknown');
            return was === is ? [] : [`the ${host}'s ${fact} was ${was} and is ${is}`];
          }),
        )
      : [`the lab was ${outline(then)} and is ${outline(now)}`];
  if (differences.length === 0) return;
  throw new UsageError(
    `These are not the hosts that began the experiment: ${differences.join('; ')}. ` +
      'Their trials cannot be mixed. Run the experiment afresh; `tunelab report` still shows the finished part.',
  );
}

async function runThenRestore(
  runner: Runner,
  found: TestbedDescription,
  controls: RunControls,
): Promise<void> {
  const { tuning, server } = found.status;
  const failures: unknown[] = [];
  await runner.run().catch((error: unknown) => failures.push(error));
  try {
    controls.onActivity?.({ type: 'restore', tuning });
    await controls.hold?.(RESTORE_SECONDS + found.lab.rebootSeconds);
    await controls.testbed.restore(tuning, server);
  } catch (error) {
    // A local lab ends with the command, and leaves nothing to put back.
    if (found.lab.kind === 'local') throw failures[0] ?? error;
    const told = failures.map(messageOf);
    const cause = told.includes(messageOf(error)) ? '.' : `: ${messageOf(error)}`;
    const advice = [
      `The lab is not back at the tuning "${tuning}"${cause}`,
      `\`${shellCommand(['tunelab', 'apply', tuning])}\`, with this lab's flags, puts it back.`,
    ];
    // A host that was given up cannot be restored, and that must not cost the others' result.
    if (runner.hasLostHost && failures.length === 0) {
      return controls.onActivity?.({ type: 'not-restored', advice: advice.join('\n') });
    }
    throw new Error([...told, ...advice].join('\n'), { cause: error });
  }
  if (failures.length > 0) throw failures[0];
}

function version(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}

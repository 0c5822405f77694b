// The steps that every experiment's command shares: lock, forecast, measure, report.
import { existsSync } from 'node:fs';
import { relative, resolve } from 'node:path';
import type { Command } from 'commander';
import { messageOf } from '../../common/errors';
import { type Design, JOURNAL_FILE, openResults, type Results, typeOf } from '../../experiment';
import { History } from '../../experiment/history';
import { checkUnused } from '../../experiment/journal/write';
import { fingerprintsOf } from '../../experiment/runner/builds';
import { runExperiment } from '../../experiment/runner/experiment';
import { forecast } from '../../experiment/runner/forecast';
import { acquireLock, lockPlaceOf } from '../../experiment/runner/lock';
import type { RunControls } from '../../experiment/runner/run';
import type { Lab } from '../../labs/lab';
import { openTestbed } from '../../measure/lab-testbed';
import type { Testbed } from '../../measure/testbed';
import { loadWorkload } from '../../workload';
import { renderTerminal, writeReport } from '../../report';
import { wrap } from '../../report/terminal/table';
import { shellCommand } from '../../common/shell-command';
import { freshFolder } from '../fresh-folder';
import { interruption } from '../interruption';
import { type LabFlags, withLab } from '../lab-options';
import { printResult, say } from '../output';
import { checkLoadFlags } from './conditions';
import type { ExperimentFlags } from './options';
import { describeForecast, showProgress } from './progress';

/** An experiment that is about to start, or to go on. */
export interface PreparedExperiment {
  readonly history: History;
  run(controls: RunControls): Promise<Results>;
}

export async function runAndReport(
  command: Command,
  designFor: (testbed: Testbed, lab: Lab) => Promise<Design>,
): Promise<void> {
  const flags = command.opts<ExperimentFlags>();
  const dir = resolve(flags.out ?? freshFolder(command.name()));
  checkUnused(dir);
  checkLoadFlags(flags);
  // A mistake in a workload file should not wait for a lab to open.
  await Promise.all((flags.server ?? []).map((server) => loadWorkload(server)));

  await runOnLab(command, flags, dir, async (testbed, lab) => {
    const design = await designFor(testbed, lab);
    const record = {
      command: repeatingWords(command, design),
      labOptions: labOptionsOf(command),
      ...(await fingerprintsOf(design)),
    };
    return {
      history: new History(design, testbed.description.lab),
      run: (controls) => runExperiment({ ...controls, ...record, design, dir }),
    };
  });
}

export async function runOnLab(
  command: Command,
  flags: LabFlags & Pick<ExperimentFlags, 'dryRun' | 'verbose'>,
  dir: string,
  prepare: (testbed: Testbed, lab: Lab) => Promise<PreparedExperiment>,
): Promise<void> {
  await withLab(flags, async (lab) => {
    // Locked before the lab's tuning is read, or another experiment's would pass for the one to restore.
    const holder = `\`tunelab ${command.name()}\`, writing to ${dir} since ${new Date().toISOString()}`;
    const lock = flags.dryRun ? undefined : await acquireLock(lockPlaceOf(lab), holder);
    let failure = '';
    try {
      const testbed = await openTestbed(lab, { onProgress: say });
      const { history, run } = await prepare(testbed, lab);
      const expected = forecast(history, testbed);
      const specs = typeOf(history.design).specs(history.design);
      const { title, cautions = [], profilesDifferences } = history.design;
      const after =
        profilesDifferences && typeOf(history.design).explainedPhase ? ' A difference is then profiled.' : '';
      const plan = [`${title}. ${describeForecast(expected)}${after}`, ...cautions].join('\n');
      if (!lock) return printResult({ ...expected, design: history.design }, () => wrap(plan));
      say(plan);
      await lab.approve?.(specs.map(({ tuning }) => tuning));
      const { onActivity, stop } = showProgress(testbed);
      await run({
        testbed,
        signal: interruption(),
        onActivity,
        hold: lock.hold,
        ceilingSeconds: expected.ceiling?.seconds,
      }).finally(stop);
    } catch (error) {
      failure = messageOf(error);
      if (existsSync(resolve(dir, JOURNAL_FILE)) && openResults(dir).trials.length > 0) {
        say(`The trials so far are kept. To go on: ${shellCommand(['tunelab', 'resume', shown(dir)])}`);
      }
      throw error;
    } finally {
      await lock?.release().catch((error: unknown) => {
        const cause = failure.includes(messageOf(error)) ? '.' : `: ${messageOf(error)}`;
        say(`The lab's lock is left to lapse${cause}`);
      });
    }
  });
  if (!flags.dryRun) await presentResults(dir, flags);
}

export async function presentResults(
  dir: string,
  { verbose }: Pick<ExperimentFlags, 'verbose'>,
): Promise<void> {
  const { analysis, profiles, files } = await writeReport(dir);
  printResult(analysis, () => renderTerminal(analysis, profiles, { verbose }));
  say(`\nReport: ${shown(files[0] ?? dir)}`);
  if (!analysis.valid) process.exitCode = 1;
  else if (analysis.gate) process.exitCode = analysis.gate.status;
}

function shown(path: string): string {
  const near = relative('.', path) || '.';
  return near.startsWith('..') ? path : near;
}

/** The command as typed, with its seed and without its results folder, which a repeat could not use. */
function repeatingWords(command: Command, { seed }: Design): string[] {
  const typed = command.parent?.args ?? [command.name()];
  const seeding = command.options.some(({ long }) => long === '--seed') ? ['--seed', String(seed)] : [];
  const isDropped = (word: string, index: number): boolean =>
    /^--(out|seed)(=|$)/.test(word) || /^--(out|seed)$/.test(typed[index - 1] ?? '');
  const [name = '', ...rest] = typed.filter((word, index) => !isDropped(word, index));
  const end = rest.includes('--') ? rest.indexOf('--') : rest.length;
  return [name, ...rest.toSpliced(end, 0, ...seeding)];
}

/** With `typedOnly`, leaves out the defaults. */
export function labOptionsOf(command: Command, typedOnly = false): Record<string, unknown> {
  const names = command.options
    .filter(({ helpGroupHeading = '' }) => /^(Lab:|With --lab)/.test(helpGroupHeading))
    .map((option) => option.attributeName())
    .filter((name) => !typedOnly || command.getOptionValueSource(name) === 'cli');
  return Object.fromEntries(names.map((name) => [name, command.getOptionValue(name)]));
}

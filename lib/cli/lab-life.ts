import { UsageError } from '../common/errors';
import type { LabOptions, LabProvider, Summary } from '../labs/lab';
import { describeSummary } from '../report/terminal/hosts';
import { refuseBusyLab, type RetuneFlags } from './idle-lab';
import { chooseLab } from './lab-options';
import { printResult } from './output';

/** Runs a step that only some kinds of lab have, and prints what it says. */
export async function runLifeStep(
  verb: 'deploy' | 'destroy' | 'extend',
  flags: RetuneFlags,
  step: (provider: LabProvider, options: LabOptions) => Promise<Summary> | undefined,
): Promise<void> {
  const { provider, options } = await chooseLab(flags);
  if (verb !== 'extend' && provider[verb] && !flags.force) await refuseBusyLab(provider, options);
  const summary = await step(provider, options);
  if (!summary) {
    throw new UsageError(`The ${flags.lab} lab has nothing to ${verb}. Add --lab aws or --lab vm.`);
  }
  printResult(summary, () => describeSummary(summary));
}

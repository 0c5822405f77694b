import type { Command } from 'commander';
import { runDesign } from '../../experiment/types/run/design';
import { runAndReport } from '../experiment/run';
import { conditionsOf, tuningCautions } from '../experiment/conditions';
import { methodOf } from '../experiment/method';
import { addExperimentOptions, type ExperimentFlags } from '../experiment/options';
import { readTuning } from '../tuning-argument';

/** One arm has no verdict to wait for. */
const ROUNDS = 6;

export function define(command: Command): void {
  command.argument('<tuning>', 'such as 5, locality, 9,-noqueue or stock,+busy-poll');
  addExperimentOptions(command, ['metric', 'margin']).action(async (text: string, flags: ExperimentFlags) => {
    const tuning = readTuning(text).name;
    await runAndReport(command, async ({ description }) => ({
      ...runDesign(tuning, await conditionsOf(flags, description), methodOf(flags, ROUNDS)),
      cautions: tuningCautions([tuning]),
    }));
  });
}

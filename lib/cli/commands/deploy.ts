import type { Command } from 'commander';
import { runLifeStep } from '../lab-life';
import { addLabOptions, type LabFlags } from '../lab-options';
import { readTuning } from '../tuning-argument';

export function define(command: Command): void {
  command.argument('[tuning...]', 'the tuning to apply (default: 9 for a new lab)');
  addLabOptions(command).action((words: string[], flags: LabFlags) => {
    const tuning = words.length > 0 ? readTuning(words.join(' ')).name : undefined;
    return runLifeStep('deploy', flags, (provider, options) => provider.deploy?.(options, tuning));
  });
}

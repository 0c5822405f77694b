import type { Command } from 'commander';
import { addRetuneOptions, type RetuneFlags } from '../idle-lab';
import { runLifeStep } from '../lab-life';
import { readTuning } from '../tuning-argument';

export function define(command: Command): void {
  command.argument('[tuning...]', 'the tuning to apply (default: 9 for a new lab)');
  addRetuneOptions(command).action((words: string[], flags: RetuneFlags) => {
    const tuning = words.length > 0 ? readTuning(words.join(' ')).name : undefined;
    return runLifeStep('deploy', flags, (provider, options) => provider.deploy?.(options, tuning));
  });
}

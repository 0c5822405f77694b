import type { Command } from 'commander';
import { addRetuneOptions, type RetuneFlags } from '../idle-lab';
import { runLifeStep } from '../lab-life';

export function define(command: Command): void {
  addRetuneOptions(command).action((flags: RetuneFlags) =>
    runLifeStep('destroy', flags, (provider, options) => provider.destroy?.(options)),
  );
}

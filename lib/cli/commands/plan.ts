import type { Command } from 'commander';
import { table, wrap } from '../../report/terminal/table';
import { bootTweaks, type Plan, planFor, type Role, valueText } from '../../tuning';
import { printResult } from '../output';
import { readTuning } from '../tuning-argument';
import { oneOf } from '../values';

export function define(command: Command): void {
  command
    .argument('<tuning...>', 'such as 5, locality, 9,-noqueue or stock,+busy-poll')
    .option('--role <role>', 'the plan of a server or of a client', oneOf(['server', 'client']), 'server')
    .action((words: string[], { role }: { role: Role }) => {
      const tuning = readTuning(words.join(' '));
      const plan = planFor(tuning, role);
      const needReboot = role === 'server' ? bootTweaks(tuning) : [];
      printResult({ ...plan, needReboot }, () => describe(plan, needReboot));
    });
}

function describe({ tuning, role, settings, notes = [] }: Plan, needReboot: readonly string[]): string {
  if (settings.length === 0) return wrap(`The tuning ${tuning} writes nothing on a ${role}.`);
  const rows = settings.map((each) => [each.tweak, each.choice, each.kind, each.key, valueText(each)]);
  const reboot = needReboot.length > 0 ? [`These take effect at a reboot: ${needReboot.join(', ')}.`] : [];
  const remarks = [...notes, ...reboot].map((remark) => wrap(remark));
  return [table(['Tweak', 'State', 'Kind', 'Setting', 'Value'], rows), ...remarks].join('\n\n');
}

import type { Command } from 'commander';
import { renderTerminal, writeReport } from '../../report';
import { printResult, say } from '../output';

export function define(command: Command): void {
  command
    .argument('<dir>', 'the results folder of an experiment, finished or not')
    .option('--out <dir>', 'write the report here, and leave the results folder alone')
    .option('--verbose', 'print every table, warning and note')
    .action(async (dir: string, { out, verbose }: { out?: string; verbose?: boolean }) => {
      const { analysis, profiles, files } = await writeReport(dir, out);
      printResult(analysis, () => renderTerminal(analysis, profiles, { verbose }));
      say(`Report: ${files[0]}`);
    });
}

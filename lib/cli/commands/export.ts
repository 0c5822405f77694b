import type { Command } from 'commander';
import { type ExportSummary, type FormatName, FORMATS, planExport, writeExport } from '../../export';
import { wrap } from '../../report/terminal/table';
import { printResult } from '../output';
import { readTuning } from '../tuning-argument';
import { oneOf } from '../values';

const PERMISSION = '--allow-security-risks';
const FORMAT_NAMES = Object.keys(FORMATS) as FormatName[];

interface Flags {
  readonly out: string;
  readonly format: FormatName;
  readonly allowSecurityRisks?: boolean;
}

export function define(command: Command): void {
  command
    .argument('<tuning...>', 'such as stock,+busy-poll,+noqueue, stock,@FILE, or what `tune` found')
    .option('--format <name>', FORMAT_NAMES.join(', '), oneOf(FORMAT_NAMES), 'bundle')
    .option('--out <dir>', 'a new folder', 'tuning')
    .option(PERMISSION, 'include tweaks that weaken security')
    .action((words: string[], flags: Flags) => {
      const plan = planExport({ ...flags, tuning: readTuning(words.join(' ')).name }, PERMISSION);
      const summary = writeExport(plan, flags.out, flags.format);
      printResult(summary, () => describe(summary));
    });
}

function describe({
  tuning,
  format,
  dir,
  leftOut,
  notCarried,
  instructions,
  warnings,
}: ExportSummary): string {
  return [
    `Wrote the tuning ${tuning} to ${dir}.`,
    ...instructions,
    ...(leftOut.length > 0
      ? [`Left out, since only the server itself can do them: ${leftOut.join(', ')}.`]
      : []),
    ...warnings.map((warning) => `Warning: ${warning}`),
    ...(notCarried.length > 0
      ? [`The ${format} format cannot carry these; --format bundle or ansible can:`]
      : []),
  ]
    .map((line) => wrap(line))
    .concat(notCarried.map(({ tweak, setting }) => wrap(`- ${tweak}: ${setting}`)))
    .join('\n');
}

import type { Command } from 'commander';
import { noqueueDesign } from '../../experiment/types/check-noqueue';
import { runAndReport } from '../experiment/run';
import { addResultOptions } from '../experiment/options';
import { seconds } from '../values';

export function define(command: Command): void {
  command.option('--duration <seconds>', 'length of each of the four load tests', seconds(1, 120), 5);
  addResultOptions(command).action(({ duration }: { duration: number }) =>
    runAndReport(command, async ({ description: { status, defaultServer } }) =>
      noqueueDesign(status.tuning, defaultServer, duration),
    ),
  );
}

import type { Command } from 'commander';
import type { Slo } from '../../experiment';
import { armsOf } from '../../experiment/arms';
import type { SweepDesign } from '../../experiment/types/sweep/phases';
import { runAndReport } from '../experiment/run';
import { openLoopConditions } from '../experiment/conditions';
import { methodOf } from '../experiment/method';
import {
  addExperimentOptions,
  connectionCount,
  type ExperimentFlags,
  requestRate,
} from '../experiment/options';
import { latencyTarget, listOf } from '../experiment/values';
import { readTuning } from '../tuning-argument';
import { wholeNumber } from '../values';

const SWEEP_ROUNDS = 3;

interface Flags extends Omit<ExperimentFlags, 'connections'> {
  readonly rates?: number[];
  readonly slo?: Slo;
  readonly connections?: number[];
}

export function define(command: Command): void {
  command
    .argument('[tunings...]', 'the tunings to measure, with a curve for each', ['stock'])
    .option(
      '--rates <list>',
      'the rates to offer, such as 10k,20k,50k (default: up to the closed-loop rate)',
      listOf(requestRate),
    )
    .option(
      '--slo <target>',
      'find the highest rate that meets this latency target, such as p99=1ms',
      latencyTarget,
    )
    .option(
      '--connections <list>',
      'connection counts, such as 16,256, with a curve for each (default: 256)',
      listOf(connectionCount),
    )
    .option('--rounds <count>', `trials at each rate (default: ${SWEEP_ROUNDS})`, wholeNumber(1, 1000));
  addExperimentOptions(command, ['rate', 'metric', 'budget', 'horizon']).action(
    async (texts: string[], given: Flags) => {
      const tunings = texts.map((text) => readTuning(text).name);
      const { rates, slo, connections: counts, ...flags } = given;
      await runAndReport(command, async ({ description }) => {
        const conditions = await Promise.all(
          (counts ?? [undefined]).map((connections) =>
            openLoopConditions({ ...flags, connections }, description),
          ),
        );
        const curves = armsOf(
          tunings.flatMap((tuning) => conditions.flat().map((each) => ({ ...each, tuning }))),
        );
        const title = `Latency against rate, at ${tunings.join(' and ')}`;
        const design: SweepDesign = {
          ...methodOf(flags, SWEEP_ROUNDS),
          kind: 'sweep',
          title,
          curves,
          rates,
          slo,
        };
        return design;
      });
    },
  );
}

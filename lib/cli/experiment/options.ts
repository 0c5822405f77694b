// The flags that experiments share.
import { type Command, Option } from 'commander';
import { type Metric, METRIC_NAMES } from '../../experiment';
import { MOST_ROUNDS } from '../../experiment/verdict/budget';
import { LOAD_TOOLS } from '../../measure/load-tools';
import { NETWORK_PRESETS } from '../../workload';
import { addLabOptions, type LabFlags } from '../lab-options';
import { collect, oneOf, seconds, wholeNumber } from '../values';
import { budgetTime, networkPath, percentage, urlPath } from './values';

export const HORIZON_SECONDS = 30;
export const connectionCount = wholeNumber(1, 1_000_000);
export const requestRate = wholeNumber(1, 100_000_000);
export const LARGEST_SEED = 2 ** 31 - 1;

export interface ExperimentFlags extends LabFlags {
  readonly server?: readonly string[];
  readonly load?: string;
  readonly connections?: number;
  readonly threads?: number;
  readonly duration?: number;
  readonly warmup?: number;
  readonly rate?: number;
  readonly pipeline?: number;
  readonly churn?: boolean;
  readonly think?: number;
  readonly network?: string;
  readonly path?: string;
  readonly rounds?: number;
  readonly horizon?: number;
  readonly gate?: boolean;
  /** Seconds. */
  readonly budget?: number;
  readonly metric?: Metric;
  readonly margin?: number;
  readonly seed?: number;
  readonly profile?: boolean;
  readonly out?: string;
  readonly dryRun?: boolean;
  readonly verbose?: boolean;
}

function option<T>(flags: string, help: string, read?: (text: string, earlier?: T) => T): Option {
  const made = new Option(flags, help);
  return read ? made.argParser(read) : made;
}

function sharedOptions(): Record<string, Option[]> {
  return {
    'Load:': [
      option('--server <name|file>', "a server's name or a workload file (default: the lab's)", collect),
      option('--load <tool>', `${LOAD_TOOLS.join(', ')} (default: the lab's)`, oneOf(LOAD_TOOLS)),
      option(
        '--connections <count>',
        'connections of all clients together (default: 256; 16 per CPU for your own server in the local lab, or more in a gate if it mostly waits; with --network 16, or 6 if it limits the rate)',
        connectionCount,
      ),
      option('--threads <count>', 'load threads on each client (default: one per CPU)', wholeNumber(1, 1024)),
      option(
        '--duration <time>',
        'how long each arm is measured in a round (default: from what a start costs; up to 10s on real hosts)',
        seconds(0.1, 3600),
      ),
      option(
        '--warmup <time>',
        'the least load before measuring; it goes on until the server is steady (default: 2s, or 0.3s locally)',
        seconds(0, 3600),
      ),
      option('--rate <req/s>', 'offer this rate in an open loop (default: a closed loop)', requestRate),
      option('--pipeline <depth>', 'requests in flight on a connection (default: 1)', wholeNumber(1, 1024)),
      option('--churn', 'open a connection for each request'),
      option(
        '--think <time>',
        "each connection waits this long after a response (default: the workload's, or 0)",
        seconds(0, 600),
      ),
      option(
        '--network <path>',
        `emulate the path to the users, such as rtt=40ms,loss=1%,rate=20mbit, or one of ${Object.keys(NETWORK_PRESETS).join(', ')} (default: the workload's)`,
        networkPath,
      ),
      option('--path <path>', "request this path in place of the workload's requests", urlPath),
    ],
    'Method:': [
      option('--budget <time>', 'the longest to measure: minutes, or a time such as 90s', budgetTime),
      option(
        '--rounds <count>',
        'measure this many rounds, instead of stopping at a verdict',
        wholeNumber(1, MOST_ROUNDS),
      ),
      option(
        '--horizon <time>',
        `how long one start of your own server is watched under continuous load (default: ${HORIZON_SECONDS}s)`,
        seconds(0, 3600),
      ),
      option(
        '--metric <name>',
        `${METRIC_NAMES.join(', ')} (default: throughput, p99 at a fixed rate, mean latency with --network or --think, or CPU per request in a local gate and when the local client is the limit)`,
        oneOf(METRIC_NAMES),
      ),
      option('--margin <percent>', 'the smallest change that matters (default: 2%)', percentage),
      option(
        '--seed <number>',
        'fixes the order of the trials (default: random)',
        wholeNumber(0, LARGEST_SEED),
      ),
      option(
        '--profile',
        'profile every arm with perf, for flame graphs (default: those that `compare` or `ladder` finds to differ)',
      ),
      option('--no-profile', 'profile none, and so name no function'),
    ],
    'Results:': [
      option('--out <dir>', 'the results folder (default: a new one under results/)'),
      option('--dry-run', 'print the trials, reboots, time and cost, and stop'),
      option('--verbose', 'print every table, warning and note'),
    ],
  };
}

/** Adds the flags that experiments share, but for those that the command has defined or names in `without`. */
export function addExperimentOptions(command: Command, without: readonly string[] = []): Command {
  const taken = [...without, ...command.options.map((own) => own.name())];
  for (const [heading, options] of Object.entries(sharedOptions())) {
    for (const shared of options.filter((each) => !taken.includes(each.name()))) {
      command.addOption(shared.helpGroup(heading));
    }
  }
  return addLabOptions(command);
}

/** For an experiment whose load and method are fixed. */
export function addResultOptions(command: Command): Command {
  const { 'Load:': load = [], 'Method:': method = [] } = sharedOptions();
  return addExperimentOptions(
    command,
    [...load, ...method].map((each) => each.name()),
  );
}

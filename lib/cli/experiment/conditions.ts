// The servers and the load that an experiment's flags ask for.
import { resolve } from 'node:path';
import { UsageError } from '../../common/errors';
import type { Conditions } from '../../experiment/arms';
import { machinesOf } from '../../experiment/machines';
import { parseCpuList } from '../../labs/cpu-list';
import { findLoadTool } from '../../measure/load-tools';
import { withTimeToSettle } from '../../measure/network';
import type { TestbedDescription } from '../../measure/testbed';
import type { LoadShape } from '../../measure/trial';
import { matchName, parseTuning, planFor } from '../../tuning';
import { BUILT_IN_SERVERS, loadWorkload, type Network, parseNetwork, type Workload } from '../../workload';
import { PACKAGED_SERVERS } from '../../workload/ready';
import type { ExperimentFlags } from './options';

export const ARTICLE_CONNECTIONS = 256;
const FEW_CONNECTIONS = 16;
/** A limited rate is one user's link. */
const BROWSER_CONNECTIONS = 6;
const NAMED_SERVERS = [...BUILT_IN_SERVERS, ...PACKAGED_SERVERS];
/** The default wherever a rate or a think time is set, since twrk has neither. */
const OPEN_LOOP_TOOL = 'tunelab-load';

/** One for each `--server` on each of the lab's machines. Refuses now what would otherwise fail in the middle of the experiment. */
export async function allConditions(
  flags: ExperimentFlags,
  testbed: TestbedDescription,
): Promise<Conditions[]> {
  const servers = await Promise.all(
    (flags.server ?? [testbed.defaultServer]).map(async (given) => {
      const workload = await loadWorkload(given);
      const shape = shapeOf(flags, workload, testbed);
      checkConnections(shape, clientCount(testbed));
      const load = flags.load ?? ((shape.rate ?? shape.thinkSeconds) ? OPEN_LOOP_TOOL : testbed.defaultLoad);
      findLoadTool(load).invocation({
        url: `${workload.scheme}://server:${workload.port}`,
        workload,
        shape,
        threads: 1,
      });
      return { server: lastingName(given), load, shape };
    }),
  );
  checkSamePacing(servers);
  const machines = machinesOf(testbed.lab);
  return machines.length > 1
    ? servers.flatMap((server) => machines.map((machine) => ({ ...server, machine })))
    : servers;
}

/** For an experiment that sets rates of its own. */
export async function openLoopConditions(
  flags: ExperimentFlags,
  testbed: TestbedDescription,
): Promise<Conditions[]> {
  const all = await allConditions({ ...flags, rate: flags.rate ?? 1000 }, testbed);
  return all.map((each) => ({ ...each, shape: { ...each.shape, rate: flags.rate } }));
}

export async function conditionsOf(flags: ExperimentFlags, testbed: TestbedDescription): Promise<Conditions> {
  return onlyOne(await allConditions(flags, testbed));
}

/** On the lab's first machine. */
export function onlyOne([only, ...others]: readonly Conditions[]): Conditions {
  if (only && others.every(({ machine }) => machine !== only.machine)) return only;
  throw new UsageError('This experiment takes one --server. `compare`, `sweep` and `servers` take several.');
}

/** What the tunings drop as conflicting, and what they ask for without its requirement. */
export function tuningCautions(tunings: readonly string[]): string[] {
  return [...new Set(tunings.flatMap((tuning) => planFor(parseTuning(tuning)).notes ?? []))];
}

export function clientCount({ hosts }: TestbedDescription): number {
  return Object.keys(hosts).filter((name) => name.startsWith('client')).length;
}

/** Needs no lab, so it can come before one is opened. */
export function checkLoadFlags({ pipeline = 1, churn }: ExperimentFlags): void {
  if (churn && pipeline > 1) {
    throw new UsageError(
      `--churn sends one request on each connection, so it cannot take --pipeline ${pipeline}. Drop one of them.`,
    );
  }
}

/** A rate sets the pace itself, so it replaces a workload's think time. */
function thinkOf({ think, rate }: ExperimentFlags, workload: Workload): number | undefined {
  if (rate === undefined) return (think ?? workload.thinkSeconds) || undefined;
  if (think)
    throw new UsageError('--think paces a closed loop, and this load has a fixed rate. Drop --think.');
  return undefined;
}

function checkSamePacing(servers: readonly Conditions[]): void {
  const pacings = servers.map(({ shape }) => JSON.stringify([shape.network, shape.thinkSeconds]));
  if (new Set(pacings).size > 1) {
    throw new UsageError(
      'The workloads differ in "network" or "think", which would pass for a difference between the servers. Give --network and --think.',
    );
  }
}

function checkConnections({ connections }: LoadShape, clients: number): void {
  if (connections < clients) {
    throw new UsageError(
      `--connections ${connections} leaves some of the ${clients} clients with none. Use ${clients} or more.`,
    );
  }
}

/** A name that `resume` can use from any folder. */
function lastingName(server: string): string {
  return matchName(server, NAMED_SERVERS) ?? resolve(server);
}

/**
 * The article's 256 would queue at an ordinary service on a few CPUs, and turns must last several times that
 * wait. An open loop builds no such queue.
 */
function usualConnections(
  { server, rate }: ExperimentFlags,
  testbed: TestbedDescription,
  network?: Network,
): number {
  if (network && rate === undefined)
    return Math.max(clientCount(testbed), network.bitsPerSecond ? BROWSER_CONNECTIONS : FEW_CONNECTIONS);
  if (testbed.lab.emulated) return FEW_CONNECTIONS;
  const areOwn = server?.every((given) => !matchName(given, NAMED_SERVERS));
  if (!areOwn || rate !== undefined || testbed.lab.kind !== 'local') return ARTICLE_CONNECTIONS;
  const cpus = parseCpuList(testbed.hosts.server?.cpus ?? '')?.length ?? 1;
  return Math.min(ARTICLE_CONNECTIONS, FEW_CONNECTIONS * cpus);
}

function shapeOf(flags: ExperimentFlags, workload: Workload, testbed: TestbedDescription): LoadShape {
  const { lab } = testbed;
  const { threads, rate, pipeline, churn, path } = flags;
  // The article's load, but briefer where a first result should take minutes, and lighter under emulation.
  const isBrief = lab.kind === 'local' || lab.emulated;
  // Emulated, perf takes many seconds to start, and would miss a brief load.
  const briefSeconds = lab.emulated && flags.profile ? 20 : 2;
  const network = flags.network === undefined ? workload.network : parseNetwork(flags.network);
  const shape = {
    connections: flags.connections ?? usualConnections(flags, testbed, network),
    durationSeconds: flags.duration ?? (isBrief ? briefSeconds : 10),
    warmupSeconds: Math.max(flags.warmup ?? (isBrief ? 0.3 : 2), workload.warmupSeconds),
    ...{ threads, rate, pipeline, churn, path, network },
    thinkSeconds: thinkOf(flags, workload),
  };
  const paced = withTimeToSettle(shape);
  return {
    ...paced,
    durationSeconds: flags.duration ?? paced.durationSeconds,
    warmupSeconds: flags.warmup === undefined ? paced.warmupSeconds : shape.warmupSeconds,
  };
}

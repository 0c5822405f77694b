import type { Metric, RatioEstimate } from '../../lib/experiment';
import { PROTOCOL_CASES, type ProtocolRatios } from './protocols';
import { type Arms, pairedRatio } from './ratios';
import { FLOOR, OUR_CLIENT, OUR_SERVERS, PEER_CLIENTS, PEER_SERVERS } from './servers';
import { fewArm } from './work';

export interface Target {
  readonly subject: string;
  readonly figure: string;
  readonly goal: 'at most' | 'at least';
  readonly limit: number;
  /** Null when something that it needs has no valid trial. */
  readonly measured: RatioEstimate | null;
}

export type Outcome = 'met' | 'missed' | 'met, within noise' | 'missed, within noise' | 'not measured';

/** By the estimate. It is within noise while the interval holds the limit, or there is no interval. */
export function outcomeOf({ goal, limit, measured }: Target): Outcome {
  if (!measured) return 'not measured';
  const { ratio, low, high } = measured;
  const outcome = (goal === 'at most' ? ratio <= limit : ratio >= limit) ? 'met' : 'missed';
  return low === null || high === null || (low <= limit && limit <= high)
    ? `${outcome}, within noise`
    : outcome;
}

/** Against the peer that leaves the ratio least favourable. One peer unmeasured, and there is no claim. */
function againstBest(
  arms: Arms,
  ours: string,
  peers: readonly string[],
  metric: Metric,
): { peer: string; measured: RatioEstimate | null } {
  const ratios = peers.map((peer) => ({
    peer,
    measured: pairedRatio(arms, [[ours, metric]], [[peer, metric]]),
  }));
  const direction = metric === 'throughput' ? 1 : -1;
  const missing = ratios.find(({ measured }) => !measured);
  const { peer, measured } =
    missing ?? ratios.sort((a, b) => direction * (a.measured!.ratio - b.measured!.ratio))[0]!;
  if (peers.length === 1) return { peer, measured };
  return { peer: missing ? 'the best peer' : `the best peer (${peer})`, measured };
}

function growth(arms: Arms, arm: string, metric: Metric): Omit<Target, 'subject'> {
  return {
    figure: "growth of CPU per request from 1,000 to 10,000 connections, over the floor's",
    goal: 'at most',
    limit: 1,
    measured: pairedRatio(
      arms,
      [
        [arm, metric],
        [fewArm(FLOOR), 'cpu'],
      ],
      [
        [fewArm(arm), metric],
        [FLOOR, 'cpu'],
      ],
    ),
  };
}

function cheaper(
  arms: Arms,
  ours: string,
  peers: readonly string[],
  metric: Metric,
  limit: number,
): Omit<Target, 'subject'> {
  const { peer, measured } = againstBest(arms, ours, peers, metric);
  return { figure: `JSON CPU per request, over ${peer}`, goal: 'at most', limit, measured };
}

/** From each work's arms, by its name. */
export function targetsOf(works: Readonly<Record<string, Arms>>, protocols: ProtocolRatios = {}): Target[] {
  const { json = [], pipelined = [], connections = [] } = works;
  const ofServer = (server: string): Omit<Target, 'subject'>[] => {
    const { peer, measured } = againstBest(pipelined, server, PEER_SERVERS, 'throughput');
    return [
      cheaper(json, server, [FLOOR], 'cpu', 1.05),
      cheaper(json, server, ['nginx'], 'cpu', 0.75),
      cheaper(json, server, PEER_SERVERS, 'cpu', 1),
      { figure: `pipelined rate, over ${peer}`, goal: 'at least', limit: 1.5, measured },
      growth(connections, server, 'cpu'),
    ];
  };
  // The floor's arm is the one in which our client drives the floor.
  const ofClient: Omit<Target, 'subject'>[] = [
    cheaper(json, FLOOR, ['wrk'], 'client-cpu', 0.82),
    cheaper(json, FLOOR, PEER_CLIENTS, 'client-cpu', 1),
    growth(connections, FLOOR, 'client-cpu'),
    ...PROTOCOL_CASES.map(({ title, peer }) => ({
      figure: `${title}: CPU per request, over ${peer}`,
      goal: 'at most' as const,
      limit: 0.8,
      measured: protocols[title] ?? null,
    })),
  ];
  return [
    ...OUR_SERVERS.flatMap((subject) => ofServer(subject).map((target) => ({ subject, ...target }))),
    ...ofClient.map((target) => ({ subject: OUR_CLIENT, ...target })),
  ];
}

import { sum } from '../../common/sum';
import type { Testbed } from '../../measure/testbed';
import type { Arm, Phase } from '../design';
import type { Work } from '../experiment-type';
import type { History } from '../history';
import type { RoundKind, TrialRecord } from '../journal/records';
import { typeOf } from '../types';
import { hasTimeFor, mayStopEarly, spendingOf } from '../verdict/budget';
import { awaitsLongStarts } from '../verdict/cold-loss';
import { roundsToProveLoss } from '../verdict/likely-loss';
import { RESERVED_SECONDS } from './ceiling';
import { ServerHosts } from './hosts';
import {
  type Batch,
  batchesOf,
  needsReboot,
  pendingArms,
  PROFILE_ROUND,
  profileBatches,
  roundOptionsOf,
  specsOf,
} from './schedule';

/** What is left of an experiment, before any retry or build. */
export interface Forecast {
  readonly trials: number;
  readonly reboots: number;
  readonly seconds: number;
  /** US dollars; null on a lab that is free, or whose price is unknown. */
  readonly cost: number | null;
  /** It decides as it goes, and so may end sooner. */
  readonly atMost: boolean;
  /** Where noise or a doubt can make it go on for longer: the limit. */
  readonly mostSeconds?: number;
  /** On real hosts, and for a search with a budget: the time that it ends within, whatever happens, and what that costs. */
  readonly ceiling?: { readonly seconds: number; readonly cost: number | null };
}

/** For retries, rests and warm-ups, where no budget says how long it may take. */
const LEEWAY = { factor: 1.5, seconds: 120 };

/** The testbed plans each round from what starts and warm-ups have cost so far. */
export function forecast(history: History, testbed: Testbed): Forecast {
  const { design, lab } = history;
  const type = typeOf(design);
  const phase = history.phases.at(-1) ?? type.nextPhase(design, history);
  const pending = phase ? pendingWork(phase, history, testbed) : { trials: 0, reboots: 0, seconds: 0 };
  const later = type.laterWork?.(design, history, pending, testbed);
  const reboots = pending.reboots + (later?.reboots ?? 0);
  const seconds = pending.seconds + (later?.seconds ?? 0) + reboots * lab.rebootSeconds;
  const mayRepeatArms = history.phases.length === 0 && phase?.contrasts.some(({ role }) => role !== 'versus');
  const limit =
    phase?.stopping?.usualSeconds && phase.stopping.budgetSeconds - history.secondsSpent(phase.name);
  const costOf = (time: number): number | null =>
    lab.pricePerHour === null ? null : (lab.pricePerHour * time) / 3600;
  const budget = (phase?.stopping?.budgetSeconds ?? 0) - history.secondsSpent(phase?.name ?? '');
  const allowed = budget + (reboots > 0 ? lab.rebootSeconds : 0);
  const ceiling =
    phase?.stopping && !later && seconds <= allowed
      ? allowed + RESERVED_SECONDS
      : LEEWAY.factor * seconds + LEEWAY.seconds;
  return {
    trials: pending.trials + (later?.trials ?? 0),
    reboots,
    seconds,
    cost: costOf(seconds),
    ...((design.hasCeiling ?? !lab.sharedKernel) &&
      !lab.emulated && { ceiling: { seconds: ceiling, cost: costOf(ceiling) } }),
    atMost: Boolean(later?.seconds || (phase && mayStopEarly(phase, history)) || mayRepeatArms),
    ...(limit && limit > seconds && !later?.seconds && { mostSeconds: limit }),
  };
}

/** Until the verdict, if the loss that the rounds so far point to is real. Undefined where they point to none. */
export function secondsToProveLoss(phase: Phase, history: History, testbed: Testbed): number | undefined {
  const rounds = history.isLong(phase.name) ? undefined : roundsToProveLoss(phase, history);
  if (rounds === undefined) return undefined;
  const horizonSeconds = awaitsLongStarts(phase, history) ? phase.horizonSeconds : undefined;
  const cutShort = { ...phase, rounds: Math.min(rounds, phase.rounds), horizonSeconds, reservesRound: false };
  const { seconds, reboots } = pendingWork(cutShort, history, testbed);
  return seconds + reboots * history.lab.rebootSeconds;
}

function pendingWork(phase: Phase, history: History, testbed: Testbed): Work {
  const bootGroupOf = (tuning: string): string => testbed.bootGroup(tuning);
  const found = bootGroupOf(testbed.description.status.tuning);
  const hosts = new ServerHosts(history.lab);
  const work = { trials: 0, reboots: 0, seconds: 0 };
  const bootGroups = new Map<string | undefined, string>();
  const allSeconds = (): number => work.seconds + work.reboots * history.lab.rebootSeconds;

  const add = (batch: Batch, kind: RoundKind = 'short'): void => {
    const arms = pendingArms(batch, phase, history);
    if (arms.length === 0) return;
    work.trials += arms.length;
    const host = hosts.hostFor(arms[0]!, batch.round) ?? undefined;
    work.reboots += Number(needsReboot(batch, bootGroups.get(host) ?? found));
    const options = roundOptionsOf(arms, { round: batch.round, kind, phase }, history, bootGroupOf);
    const measured = options.longerBySeconds ? undefined : measuredSeconds(arms, batch.round, kind, history);
    work.seconds += measured ?? testbed.forecastRound(specsOf(arms, batch.round), options).seconds;
    bootGroups.set(host, batch.bootGroup);
  };
  const addRound = (round: number, kind?: RoundKind): void =>
    batchesOf(phase, round, history, bootGroupOf, found).forEach((batch) => add(batch, kind));

  const begun = history.design.protocol === 'article' ? [] : history.rounds(phase.name);
  let [round, spent] = [begun.length, spendingOf(phase, history)];
  if (round > 0) addRound(round, begun.at(-1)!.kind);
  if (history.design.protocol === 'article') addRound(1);
  else {
    while (!spent.isLong && hasTimeFor('short', phase, spent)) {
      const before = allSeconds();
      addRound(++round);
      const more = allSeconds() - before;
      const { seconds, shortRounds, shortSeconds } = spent;
      spent = {
        ...spent,
        seconds: seconds + more,
        shortRounds: shortRounds + 1,
        shortSeconds: shortSeconds + more,
      };
    }
  }
  if (phase.reservesRound) addRound(round + 1);
  if (phase.horizonSeconds && (spent.longRounds === 0 || spent.isLong))
    for (let more = 1; more <= Math.max(1, spent.longRoundsLeft); more++) addRound(round + more, 'horizon');
  if (phase.horizonSeconds || (spent.shortRounds < phase.rounds && history.design.protocol !== 'article'))
    for (const batch of profileBatches(phase, history, bootGroupOf)) add(batch);
  return {
    ...work,
    reboots: work.reboots + Number([...bootGroups.values()].some((group) => group !== found)),
  };
}

/** What these arms last took in such a round. One that learnt their pace took longer than the next will. */
function measuredSeconds(
  arms: readonly Arm[],
  round: number,
  kind: RoundKind,
  history: History,
): number | undefined {
  const isAlike = ({ scored, roundKind, round: own, result }: TrialRecord): boolean =>
    scored && !result.method?.pass && !roundKind === (kind === 'short') && (own > 1 || !result.pace);
  const latest = arms.flatMap(({ id }) => history.attempts(id).findLast(isAlike) ?? []);
  return round !== PROFILE_ROUND && latest.length === arms.length
    ? sum(latest.map(({ seconds }) => seconds))
    : undefined;
}

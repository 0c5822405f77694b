import { basename } from 'node:path';
import type { Analysis } from '../../experiment';
import { LAB_KINDS } from '../../labs/kinds';
import { capitalise, plural } from '../format';

/** The label that every table and chart puts on the experiment's own figures. */
export function originOf({ lab }: Analysis): string {
  return lab.emulated ? 'emulated, not measured' : LAB_KINDS[lab.kind].origin;
}

/** Versions of one server are compared, so nothing about the kernel's tuning bears on the answer. */
export function isAboutCode({ arms, causes, commits }: Analysis): boolean {
  const kinds = (aspect: 'tuning' | 'machine' | 'server' | 'knobs'): number =>
    new Set(arms.map(({ spec }) => JSON.stringify(spec[aspect]))).size;
  const differInCode =
    commits !== undefined || (causes !== undefined && kinds('server') * kinds('knobs') > 1);
  return differInCode && kinds('tuning') * kinds('machine') === 1;
}

/** Where and how, in one sentence. */
export function provenanceOf(analysis: Analysis): string {
  const { instanceType, cpuModel, kernel } = analysis.hosts.server ?? {};
  const machines = new Set(analysis.arms.flatMap(({ spec }) => spec.machine ?? []));
  const facts = machines.size > 1 ? [...machines] : [instanceType ?? cpuModel, kernel && `Linux ${kernel}`];
  const machine = facts.filter(Boolean).join(', ');
  return `${capitalise(originOf(analysis))}${machine && ` (${machine})`}: ${methodOf(analysis)}.`;
}

const TRIALS = { turns: 'in turns', whole: 'of whole trials', mixed: 'in turns and whole trials' };
const ENDS = { rounds: '', interruption: '', decided: ', until decided', budget: ', in the time planned' };

function methodOf({ method, arms }: Analysis): string {
  const { protocol, rounds, trials, stoppedBy } = method;
  const phases = new Set(arms.filter(({ points }) => points.length > 0).map(({ phase }) => phase)).size;
  const seconds = new Set(arms.map(({ spec }) => spec.shape.durationSeconds));
  const length = trials === 'whole' && seconds.size === 1 ? ` of ${[...seconds].join()} s` : '';
  const repeats =
    protocol === 'article'
      ? `the median of ${plural(rounds, 'run')}${length}`
      : phases > 1
        ? `shuffled rounds ${method.sideBySide ? 'side by side and ' : ''}${TRIALS[trials]}${length}`
        : `${plural(rounds, 'shuffled round')} ${method.sideBySide ? 'side by side and ' : ''}${TRIALS[trials]}${length}${ENDS[stoppedBy]}`;
  if (arms.length === 0) return repeats;
  const watched = method.longSamples ? `figures from ${plural(method.longSamples, 'start')}` : 'one start';
  const watching = method.horizonSeconds ? `, ${watched} watched for ${method.horizonSeconds} s` : '';
  const warming =
    (method.warmupSeconds ?? 0) >= 1 ? `, ${Math.round(method.warmupSeconds!)} s of warm-up` : '';
  const distinct = (values: unknown[]): string => [...new Set(values)].join(', ');
  const servers = distinct(arms.map(({ spec }) => basename(spec.server)));
  const connections = distinct(arms.map(({ spec }) => spec.shape.connections));
  return `${servers} under ${distinct(arms.map(({ spec }) => spec.load))}, ${connections} connections${warming}, ${repeats}${watching}`;
}

/** What a reader must know before trusting any figure. */
export function alertsOf({ lab, finished, valid, dir }: Analysis): string[] {
  return [
    lab.emulated && 'The CPU is emulated: these figures show behaviour and say nothing of speed.',
    !finished && `The experiment is unfinished. \`tunelab resume ${dir}\` runs the rest.`,
    finished && !valid && 'The result is invalid: something that was to be measured has no valid trial.',
  ].filter((alert) => alert !== false);
}

import type { Results } from '../journal/records';
import { isPercentile, METRICS, requestsNeededFor } from '../metrics';
import { typeOf } from '../types';
import type { Findings } from './types';

const ARTICLE_NOTE =
  "The article's protocol measures the stages in order and takes medians. It cannot tell a gain from " +
  "the hosts' drift or from one boot's luck, so it gives no interval and no verdict.";

/** What a reader must know to use the figures rightly. */
export function notesOf(findings: Findings, results: Results): string[] {
  const { status } = results.experiment.testbed;
  const notes = [
    findings.method.protocol === 'article' && ARTICLE_NOTE,
    metricNote(findings, results),
    percentileNote(findings),
    busyPollingNote(findings),
    ...(typeOf(findings).notes?.(findings) ?? []),
    results.resumptions > 0 &&
      'The experiment was resumed; a round that spans the break may hold more drift.',
    scopeNote(findings),
    ...status.notices,
    ...results.trials.flatMap((trial) => trial.result.notices),
    ...results.notices,
  ];
  return [...new Set(notes.filter((note) => note !== false))];
}

function metricNote({ method, comparisons }: Findings, { experiment }: Results): string | false {
  return (
    experiment.design.metric === 'auto' &&
    method.metric === 'total-cpu' &&
    comparisons.length > 0 &&
    `The client is the limiter, so throughput cannot rank these: verdicts are on ${METRICS['total-cpu'].label}. ` +
      '--metric chooses another.'
  );
}

function percentileNote({ method: { metric }, arms }: Findings): string | false {
  if (!isPercentile(metric)) return false;
  return (
    arms.some((arm) => arm.points.some((point) => point.values[metric] === null)) &&
    `Some trials give no ${metric}: it takes ${requestsNeededFor(metric)} requests in each, ` +
      'and a load tool that reports it. Raise --duration.'
  );
}

function busyPollingNote({ arms, method }: Findings): string | false {
  const pollsWhileIdle = arms.some(
    ({ tweaks, limiter }) =>
      limiter !== 'server-cpu' &&
      tweaks.some(
        ({ name, choice, state }) => name.endsWith('busy-poll') && choice === 'on' && state === 'changed',
      ),
  );
  return (
    pollsWhileIdle &&
    method.metric.endsWith('cpu') &&
    'Busy polling burns CPU while idle, so below saturation CPU per request overstates its cost.'
  );
}

function scopeNote({ lab }: Findings): string {
  return lab.kind === 'aws'
    ? 'This holds for these instances. A claim about the instance type needs three deployments or more.'
    : 'This holds for these hosts and this load only.';
}

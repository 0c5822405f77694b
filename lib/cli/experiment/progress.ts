import { METRICS, type Phase, ratioOf, type RoundKind } from '../../experiment';
import { metricFor } from '../../experiment/verdict/choice-of-metric';
import { estimateOf } from '../../experiment/verdict/pairs';
import { percentChange, WIDEST_INTERVAL } from '../../experiment/analysis/sentences';
import type { History } from '../../experiment/history';
import { type Forecast, forecast, secondsToProveLoss } from '../../experiment/runner/forecast';
import type { Activity } from '../../experiment/runner/run';
import { PROFILE_ROUND } from '../../experiment/runner/schedule';
import type { Testbed } from '../../measure/testbed';
import { plural } from '../../report/format';
import { isLiveTerminal, say, showStatus } from '../output';

/** A log gets a line no more often than this, and the gap grows with the run. */
const LOG_INTERVAL_MS = 15_000;
const MOST_ESTIMATES_SHOWN = 12;

function duration(seconds: number): string {
  return seconds < 200 ? `${Math.ceil(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

const dollars = (cost: number): string => `$${(Math.ceil(100 * cost) / 100).toFixed(2)}`;

/** An experiment that decides as it goes cannot know how many trials it will make. */
export function describeForecast({
  trials,
  reboots,
  seconds,
  cost,
  atMost,
  mostSeconds,
  ceiling,
}: Forecast): string {
  const price = cost === null ? '' : `, ${dollars(cost)}`;
  const counts = [!atMost && plural(trials, 'trial'), reboots > 0 && plural(reboots, 'reboot')].filter(
    Boolean,
  );
  const amount = `${duration(seconds)}${price}${counts.length > 0 ? ` (${counts.join(' and ')})` : ''}, after any builds`;
  if (ceiling) {
    const most = ceiling.seconds < 200 ? duration(ceiling.seconds) : `${Math.ceil(ceiling.seconds / 60)} min`;
    const limit = `never over ${most}${ceiling.cost === null ? '' : ` or ${dollars(ceiling.cost)}`}`;
    return `About ${amount}: ${atMost ? 'less for a clear result, and ' : ''}${limit}.`;
  }
  if (mostSeconds)
    return `About ${amount}: less for a clear result, and over ${duration(mostSeconds)} only if starts are very slow.`;
  return `${atMost ? 'Up to about' : 'About'} ${amount}.`;
}

export interface Progress {
  readonly onActivity: (activity: Activity) => void;
  readonly stop: () => void;
}

/** A terminal shows every estimate as it narrows. A log gets a line now and then, with the widest. */
export function showProgress(testbed: Testbed): Progress {
  const startedAt = Date.now();
  const symptoms = new Set<string>();
  let nextLogAt = 0;
  let rows: string[] = [];
  const note = (text: string): void => (isLiveTerminal() ? showStatus([text, ...rows]) : say(text));

  function showRound(phase: Phase, round: number, kind: RoundKind, history: History): void {
    // The second round is the first to know what a start costs.
    if (!isLiveTerminal() && Date.now() < nextLogAt && round > 2 && kind === 'short') return;
    nextLogAt = Date.now() + Math.max(LOG_INTERVAL_MS, (Date.now() - startedAt) / 2);
    const lossSeconds = kind === 'short' ? secondsToProveLoss(phase, history, testbed) : undefined;
    const heading = headingOf(phase, round, kind, timeLeft(forecast(history, testbed), lossSeconds));
    const estimates = estimatesOf(phase, history);
    const width = Math.max(...estimates.map(({ label }) => label.length));
    rows = estimates
      .slice(0, MOST_ESTIMATES_SHOWN)
      .map(({ label, text }) => `  ${label.padEnd(width)}  ${text}`);
    const [widest] = estimates.toSorted((a, b) => b.reach - a.reach);
    const soFar = widest && `; ${estimates.length > 1 ? 'widest ' : ''}so far ${widest.text}`;
    note(isLiveTerminal() ? heading : heading + (soFar ?? ''));
  }

  function onActivity(activity: Activity): void {
    switch (activity.type) {
      case 'phase':
        if (activity.phase.note) say(activity.phase.note);
        return;
      case 'read-back':
        return showStatus([`Checking what ${activity.arm.label} changes`]);
      case 'reboot':
        return note(`Rebooting into ${activity.tuning}`);
      case 'measuring':
        return showRound(activity.phase, activity.round, activity.kind, activity.history);
      case 'measured': {
        const [problem] = activity.trial.result.problems;
        // The result counts them all, so each kind is told only once for each arm.
        const key = `${activity.arm.id} ${problem?.check}`;
        if (problem && !symptoms.has(key))
          say(`A trial of ${activity.arm.label} is invalid. ${problem.symptom}`);
        symptoms.add(key);
        return;
      }
      case 'lost-host':
        return say(`Going on without the host ${activity.host}, which failed: ${activity.reason}`);
      case 'ceiling':
        return say(
          'The experiment has reached its time limit. To continue it, run `tunelab resume` on its folder.',
        );
      case 'not-profiled':
        return say(`The verdict stands, but the difference could not be profiled. ${activity.reason}`);
      case 'not-restored':
        return say(activity.advice);
      case 'restore':
        return note(`Restoring the tuning ${activity.tuning}`);
    }
  }
  return { onActivity, stop: () => showStatus([]) };
}

function headingOf(
  { name, rounds, stopping, horizonSeconds }: Phase,
  round: number,
  kind: RoundKind,
  left: string,
): string {
  if (round === PROFILE_ROUND) return 'Profiling';
  const which =
    kind === 'short' ? (stopping ? '' : ` of ${rounds}`) : `, with ${horizonSeconds} s of continuous load`;
  return `Round ${round}${which}${name === 'main' ? '' : ` (${name})`}, ${left}`;
}

function timeLeft({ seconds, atMost, mostSeconds }: Forecast, lossSeconds = Infinity): string {
  const usual = `${atMost && !mostSeconds ? 'up to' : 'about'} ${duration(seconds)}`;
  return lossSeconds < seconds
    ? `about ${duration(lossSeconds)} left if the loss holds, or else ${usual}`
    : `${usual} left`;
}

/** Plain t intervals, which show the noise from the third round on. No verdict rests on them. */
function estimatesOf(phase: Phase, history: History): { label: string; text: string; reach: number }[] {
  if (history.design.protocol === 'article') return [];
  const metric = metricFor(phase, history);
  return phase.contrasts.flatMap((contrast) => {
    if (history.measuredAs(contrast.from) === history.measuredAs(contrast.to)) return [];
    const estimate = estimateOf(contrast, metric, history);
    if (estimate.samples < 3) return [];
    const { ratio, high } = ratioOf(estimate);
    const reach = (high ?? Infinity) / ratio;
    if (reach ** 2 >= WIDEST_INTERVAL) return [];
    const text = `${METRICS[metric].label} ${percentChange(ratio)} ±${(100 * (reach - 1)).toFixed(1)}%`;
    return { label: contrast.label, text, reach };
  });
}

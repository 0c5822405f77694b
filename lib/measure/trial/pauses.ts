import { setTimeout as sleep } from 'node:timers/promises';
import type { LabIdentity } from '../../labs/lab';
import type { TrialOutcome } from '../trial';

const START_LEAD_SECONDS = { local: 1, remote: 15, most: 120 };
const THROTTLED_REST_SECONDS = { least: 30, most: 240 };

/** The waits around a trial. Each grows when a trial shows that it was too short, and then stays. */
export class Pauses {
  /** Time for every client to get its command, so that all can start at one moment. */
  startLeadSeconds: number;
  /** Time for a network to earn back its burst credit, at a rate that AWS does not publish. */
  restSeconds: number;
  private restedAt = 0;

  constructor({ kind, restSeconds }: LabIdentity) {
    this.startLeadSeconds = START_LEAD_SECONDS[kind === 'local' ? 'local' : 'remote'];
    this.restSeconds = restSeconds;
  }

  rest(signal?: AbortSignal): Promise<void> {
    return sleep(Math.max(0, this.restedAt - Date.now()), undefined, { signal });
  }

  learn(outcomes: readonly TrialOutcome[]): void {
    const had = (check: string): boolean =>
      outcomes.some(({ result }) => result.problems.some((problem) => problem.check === check));
    const { least, most } = THROTTLED_REST_SECONDS;
    if (had('allowance-exceeded')) this.restSeconds = Math.min(most, Math.max(least, 2 * this.restSeconds));
    if (had('clients-apart'))
      this.startLeadSeconds = Math.min(START_LEAD_SECONDS.most, 3 * this.startLeadSeconds);
    this.restedAt = Date.now() + this.restSeconds * 1000;
  }
}

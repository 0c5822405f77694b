import { setTimeout as sleep } from 'node:timers/promises';
import type { LabIdentity } from '../../labs/lab';
import type { TrialOutcome } from '../trial';

const START_LEAD_SECONDS = { local: 1, remote: 15, most: 120 };
const THROTTLED_REST_SECONDS = { least: 30, most: 240 };
/** After this many trials in a row within the allowance, a longer rest is halved. */
const CLEAN_TRIALS = 4;

/** The waits around a trial. Each grows when a trial shows that it was too short. */
export class Pauses {
  /** Time for every client to get its command, so that all can start at one moment. */
  startLeadSeconds: number;
  /** Time for a network to earn back its burst credit, at a rate that AWS does not publish. */
  restSeconds: number;
  private restedAt = 0;
  private cleanTrials = 0;

  constructor(
    private readonly lab: LabIdentity,
    private readonly onProgress: (message: string) => void,
  ) {
    this.startLeadSeconds = START_LEAD_SECONDS[lab.kind === 'local' ? 'local' : 'remote'];
    this.restSeconds = lab.restSeconds;
  }

  rest(signal?: AbortSignal): Promise<void> {
    return sleep(Math.max(0, this.restedAt - Date.now()), undefined, { signal });
  }

  learn(outcomes: readonly TrialOutcome[]): void {
    const had = (check: string): boolean =>
      outcomes.some(({ result }) => result.problems.some((problem) => problem.check === check));
    if (had('allowance-exceeded')) this.restLonger();
    else if (++this.cleanTrials % CLEAN_TRIALS === 0)
      this.restSeconds = Math.max(this.lab.restSeconds, this.restSeconds / 2);
    if (had('clients-apart'))
      this.startLeadSeconds = Math.min(START_LEAD_SECONDS.most, 3 * this.startLeadSeconds);
    this.restedAt = Date.now() + this.restSeconds * 1000;
  }

  private restLonger(): void {
    const { least, most } = THROTTLED_REST_SECONDS;
    this.cleanTrials = 0;
    this.restSeconds = Math.min(most, Math.max(least, 2 * this.restSeconds));
    this.onProgress(
      `EC2 held packets back, so the lab now rests ${Math.round(this.restSeconds)} s between trials. A larger instance type or a lower --rate avoids that.`,
    );
  }
}

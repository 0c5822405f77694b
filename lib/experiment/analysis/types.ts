import type { HostFacts, TweakStatus } from '../../labs/engine/status';
import type { LabIdentity } from '../../labs/lab';
import type { Step } from '../../measure/recording';
import type { Finding, Limiter } from '../../measure/trial';
import type { Cause } from '../causes/types';
import type { Arm, Contrast, FixedDesign, Slo } from '../design';
import type { Metric, Percentile } from '../metrics';
import type { RatioEstimate } from '../statistics/estimates';
import type { Verdict } from '../statistics/verdict';

/** The geometric mean of an arm's trials with its 95% interval, or the median alone under `article`. */
export interface Level {
  readonly value: number;
  readonly low: number | null;
  readonly high: number | null;
}

/** One valid, scored trial. */
export interface Point {
  /** Its `number` in the journal. */
  readonly trial: number;
  readonly round: number;
  readonly values: Readonly<Record<Metric, number | null>>;
}

export interface CountedFinding extends Finding {
  /** How many trials had it; the text is the first one's. */
  readonly trials: number;
}

/** The trials in which an arm itself failed, such as by crashing or giving wrong responses. */
export interface Failures {
  readonly count: number;
  /** All its trials, these included. */
  readonly starts: number;
  /** Of the first. */
  readonly symptom: string;
}

/** One request of a mix, over all of an arm's valid trials. */
export interface RouteSummary {
  readonly name: string;
  readonly requests: number;
  readonly requestsPerSecond: number;
  /** Counted in the arm's failed trials, since a valid one has none. */
  readonly errors: number;
  /** From merged histograms; null when it had no request. */
  readonly latencyUs: Readonly<Record<Percentile, number | null>>;
  /** The percentiles with fewer than 100 samples beyond them. */
  readonly sparse: readonly Percentile[];
}

/** In US dollars, at the server's on-demand price and its peak rate. */
export interface Cost {
  readonly pricePerHour: number;
  readonly requestsPerSecondPerDollarHour: number;
  readonly dollarsPerMillion: number;
}

export interface MachineDifference {
  /** One of the hosts' facts, such as `kernel` or `vulnerability.spectre_v2`, or a part of the CPU time. */
  readonly fact: string;
  /** By machine. */
  readonly values: Readonly<Record<string, string>>;
}

export interface ArmSummary extends Arm {
  readonly phase: string;
  /** It changes no setting that this other arm does not, so it was not measured, and shows that one's figures. */
  readonly sameAs?: string;
  readonly failures?: Failures;
  readonly cost?: Cost;
  /** EC2's allowance held it back, so its throughput is a lower bound. */
  readonly throttled?: boolean;
  /** For a mix of two or more requests. */
  readonly routes?: readonly RouteSummary[];
  /** The percentiles in `levels` with fewer than 100 samples beyond them. */
  readonly sparse: readonly Percentile[];
  /** Null when unknown. Percentiles come from merged histograms, so have no interval. */
  readonly levels: Readonly<Record<Metric, Level | null>>;
  /** Closed-loop latency leaves out the requests that a stall kept from being sent: label it so. */
  readonly loop: 'closed' | 'open';
  /** Of the merged histograms, while 100 samples lie beyond; empty when the tool gives none. */
  readonly latencyCurve: readonly { readonly percentile: number; readonly latencyUs: number }[];
  readonly points: readonly Point[];
  readonly invalidTrials: number;
  /** The commonest among its trials. */
  readonly limiter: Limiter | null;
  readonly locality: number | null;
  /** By each of the workload's services, its part of the CPU time for a request. */
  readonly serviceCpuUs?: Readonly<Record<string, number>>;
  /** All the server's tweaks, as read back. A stage's own are named in `stage.tweaks`. */
  readonly tweaks: readonly Omit<TweakStatus, 'settings'>[];
  readonly warnings: readonly CountedFinding[];
  /** Of its longest start. */
  readonly steps?: readonly Step[];
  /** The `number` of its profiled trial. */
  readonly profileTrial: number | null;
}

export interface JudgedContrast extends Contrast {
  readonly phase: string;
  /** What the verdict is about. */
  readonly metric: Metric;
  /** One side or both are. */
  readonly throttled?: boolean;
  readonly verdict: Verdict;
  /** `to` over `from`, with its 95% interval. One pair, or the article's protocol, gives no interval. */
  readonly ratio: number | null;
  readonly low: number | null;
  readonly high: number | null;
  /** After Holm's correction. */
  readonly p: number | null;
  /** Rounds, or passes within a boot, in which every arm concerned has a valid trial. Those pooled for a percentile, or on one of several copies, count as one. */
  readonly pairs: number;
  /** For an inconclusive verdict: the size of a fresh experiment that would probably settle it. */
  readonly roundsNeeded: number | null;
  /** Whether the interval excludes a loss of the margin, which is all that a gate asks. */
  readonly lossRuledOut: boolean;
  /** How often each side failed, if either did. The one that fails more often is worse, however fast. */
  readonly failures?: { readonly from: number; readonly to: number };
  /** Both sides read back the same settings, so there is no gain to give: `same`, with no ratio. */
  readonly unchanged: boolean;
}

export interface Comparison extends JudgedContrast {
  /** The same ratio for every metric, uncorrected and without a verdict. */
  readonly ratios: Readonly<Record<Metric, RatioEstimate | null>>;
  /** The same ratio of throughput in the ladder's source, on another machine. */
  readonly publishedRatio: number | null;
}

/** A figure that a gate watches beside its metric. */
export interface RouteComparison extends JudgedContrast {
  /** Null for all requests together. */
  readonly route: string | null;
  /** Of the requests that were sent one at a time. */
  readonly single?: boolean;
  /** It is `worse` only when its estimate is beyond this fraction. */
  readonly margin: number;
}

export interface Gate {
  /** The command's exit status. */
  readonly status: 0 | 1 | 3 | 4;
  readonly outcome: 'passed' | 'failed' | 'undecided';
  /** Whole sentences, the weightiest first. */
  readonly reasons: readonly string[];
}

export interface Commit {
  readonly id: string;
  readonly subject: string;
  /** The working tree differs from it. */
  readonly modified?: boolean;
}

/** A commit, or with a null id the changes that are not committed. */
export interface Version {
  readonly id: string | null;
  readonly subject: string;
  readonly isMerge?: boolean;
}

export interface Bisection {
  /** `narrowed`: to several commits. `spread`: none made a third of the loss. `undecided`: no loss was shown. */
  readonly outcome: 'found' | 'narrowed' | 'spread' | 'unconfirmed' | 'out-of-time' | 'no-loss' | 'undecided';
  /** The working tree against the base. */
  readonly overall: Gate;
  /** Where the search led. */
  readonly suspects: readonly Version[];
  /** The last of those against the version before the first, on fresh starts. */
  readonly confirmation?: Gate;
  /** Their part of the whole loss, where it clearly differs from 1. */
  readonly share?: number;
  /** The oldest first, each with the part of the loss that it has, or with why it was skipped. */
  readonly measured: readonly (Version & { readonly share: number | null; readonly skipped?: string })[];
}

export interface SweepPoint {
  readonly arm: string;
  readonly offeredRate: number;
  /** Whether the rate was served, and within the target if there is one. */
  readonly holds: boolean;
  /** Under a target: that percentile in the median round. All rounds together are what is judged. */
  readonly medianLatencyUs?: number;
}

export interface SweepCurve {
  readonly label: string;
  /** By rising rate; the figures are in each one's arm. */
  readonly points: readonly SweepPoint[];
  /** The highest rate that holds, below the `failingRate`. */
  readonly highestRate: number | null;
  /** The capacity lies from there up to this: the lowest rate that no round held, or at which the server failed. */
  readonly failingRate: number | null;
  /** US dollars for a million requests at that rate, at the server's price; null on a free lab. */
  readonly costPerMillion: number | null;
}

export interface SweepSummary {
  readonly slo: Slo | null;
  readonly curves: readonly SweepCurve[];
}

export interface Decision {
  readonly tweak: string;
  readonly kept: boolean;
  readonly reason: string;
}

export interface Ceiling {
  readonly tweak: string;
  /** The best that its trials leave possible, at 95%; null when they set no bound. */
  readonly ratio: number | null;
}

export interface TuneSummary {
  /** The tuning to use; null when nothing is shown to help, or the search is unfinished. */
  readonly winner: string | null;
  /** The winner's values for the workload's knobs, where they are not the defaults. */
  readonly knobs?: Readonly<Record<string, string>>;
  /** The most that kernel tuning could gain, as a fraction; absent when the server's CPU is not the limit. */
  readonly kernelCeiling?: { readonly userShare: number; readonly mostGain: number };
  readonly decisions: readonly Decision[];
  /** When no candidate came of the search: each tweak that was tried, the most hopeful first. */
  readonly ceilings: readonly Ceiling[];
  /** The best candidate against the base, on fresh trials. */
  readonly confirmation: Comparison | null;
  /** Its latency against the base's, at a small share of the base's rate. */
  readonly lowLoad: Comparison | null;
  /** The last candidate's latency against the base's, on a distant, lossy path. */
  readonly farAway: Comparison | null;
}

export interface InvalidTrial {
  readonly trial: number;
  readonly arm: string;
  readonly round: number;
  readonly attempt: number;
  readonly problems: readonly Finding[];
}

/** All that a journal says. It is what an experiment prints under `--json`. */
export interface Analysis {
  readonly format: 1;
  readonly kind: string;
  readonly title: string;
  /** The result in one sentence. */
  readonly answer: string;
  readonly dir: string;
  /** The shell command that repeats the experiment. */
  readonly command: string;
  readonly version: string;
  readonly startedAt: string;
  readonly finished: boolean;
  /** False when something that was to be measured has no valid trial. */
  readonly valid: boolean;
  readonly lab: LabIdentity;
  readonly hosts: Readonly<Record<string, HostFacts>>;
  readonly method: {
    readonly metric: Metric;
    readonly margin: number;
    /** As asked for or, under a budget, as measured. */
    readonly rounds: number;
    /** Whether the arms of a round took short turns, or ran one after another. */
    readonly trials: 'turns' | 'whole' | 'mixed';
    /** Whether CPU per request was measured with the arms loaded at once. */
    readonly sideBySide?: boolean;
    readonly warmupSeconds?: number;
    /** The longest that the arms were watched under unbroken load, where a start was made for that. */
    readonly horizonSeconds?: number;
    /** How many such starts gave the samples, where short ones had proved wrong. */
    readonly longSamples?: number;
    /** What ended the last phase. */
    readonly stoppedBy: 'rounds' | 'budget' | 'decided' | 'interruption';
    readonly seed: number;
    readonly protocol: 'shuffled' | 'article';
    /** Whether the verdicts decide the exit status. */
    readonly gate?: boolean;
    /** Whether `--profile` was given. */
    readonly profile?: boolean;
  };
  readonly arms: readonly ArmSummary[];
  readonly comparisons: readonly Comparison[];
  /** Of `compare` and `ladder`: for each comparison that found a difference, the weightiest first. */
  readonly causes?: readonly Cause[];
  /** The latencies that a gate watched, and its other figures. */
  readonly routeComparisons?: readonly RouteComparison[];
  readonly watchedComparisons?: readonly RouteComparison[];
  /** Under `--gate`, once the experiment is finished. */
  readonly gate?: Gate;
  /** In a lab with several server hosts. */
  readonly machineDifferences?: readonly MachineDifference[];
  /** Under `--base`. */
  readonly commits?: { readonly base: Commit; readonly head: Commit };
  /** Under `--bisect`. The culprit is null unless one commit is confirmed. */
  readonly culprit?: Version | null;
  readonly bisect?: Bisection;
  readonly invalidTrials: readonly InvalidTrial[];
  /** Sentences that every rendering repeats: the scope of the claim, the choice of metric, the hosts' notices. */
  readonly notes: readonly string[];
  /** Those of the notes that change how the figures should be read. */
  readonly cautions: readonly string[];
  readonly ladder?: FixedDesign['ladder'];
  readonly sweep?: SweepSummary;
  readonly tune?: TuneSummary;
}

/** An analysis before it is put into words. */
export type Findings = Omit<Analysis, 'answer' | 'notes' | 'cautions'>;

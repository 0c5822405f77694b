import type { Pace } from '../measure/schedule';
import type { TrialSpec } from '../measure/trial';
import type { PublishedFigures } from '../tuning';
import type { Metric, Percentile } from './metrics';

/** One thing to measure: a tuning, a server and a load. */
export interface Arm {
  /** Unique in its experiment. */
  readonly id: string;
  readonly label: string;
  readonly spec: TrialSpec;
  /** Arms that belong together: one curve of a sweep, or one server before and after tuning. */
  readonly series?: string;
  readonly stage?: StageDetails;
  /** Arms of one batch share their turns with no others. Default: all that share a boot are one batch. */
  readonly batch?: string;
  /** What an earlier phase has shown of its server. Default: its first start finds that out. */
  readonly pace?: Pace;
}

export interface StageDetails {
  readonly number: number;
  readonly name: string;
  /** The names of the tweaks that this stage adds. */
  readonly tweaks: readonly string[];
  /** Measured on another machine: the design's `publishedOn`. */
  readonly published?: PublishedFigures;
  /** What to deploy, when this lab lacks the CPUs, clients or interfaces for the stage. It is not measured. */
  readonly needs?: string;
}

/**
 * `step`: a stage against the one before. `total`: the last stage against the first. `versus`: B against A.
 * `added`: one part put on the base. `removed`: the full set against the same without one part, so a part
 * that helps is `better` both ways. `combination`: some of a group against none of it.
 * `interaction`: a whole group against the product of its parts' separate gains.
 */
export type ContrastRole = 'step' | 'total' | 'versus' | 'added' | 'removed' | 'combination' | 'interaction';

/** A question, fixed before anything is measured: the arm `to` over the arm `from`. */
export interface Contrast {
  readonly label: string;
  readonly role: ContrastRole;
  readonly from: string;
  readonly to: string;
  /** For an interaction, the arms with one part each, whose gains over `from` are divided out. */
  readonly parts?: readonly string[];
}

/** Ends a phase before its last round. */
export interface Stopping {
  /** No round starts that would end later than this. Read-backs and reboots count, and builds do not. */
  readonly budgetSeconds: number;
  /**
   * It ends after about this long, or after a few rounds where those take longer. Only too wide an interval, an
   * open gate or a doubt about the long run takes it on towards `budgetSeconds`. Default: it may use the whole budget.
   */
  readonly usualSeconds?: number;
  /** Of the early looks' mixture. Default: 1, which needs six rounds. */
  readonly precision?: number;
  /** Also ends it once every contrast is decided; the intervals allow for that. Default: only the clock does. */
  readonly whenDecided?: boolean;
  /** A contrast is decided only once its interval is also within the margin either way of its estimate. */
  readonly precise?: boolean;
  /** How often `resume --budget` has added time after the end. Default: never. */
  readonly purchases?: number;
  /** These are measured whatever the clock says. Default: 2. */
  readonly leastRounds?: number;
}

/** Rounds over a fixed set of arms. Most experiments have one phase; a search chooses each from those before. */
export interface Phase {
  readonly name: string;
  /** With `stopping`, the most. */
  readonly rounds: number;
  readonly stopping?: Stopping;
  readonly arms: readonly Arm[];
  /** Holm's correction runs across these. */
  readonly contrasts: readonly Contrast[];
  /** Adds a start that is kept under unbroken load for this long, to check the short ones. Default: none. */
  readonly horizonSeconds?: number;
  /** Time is kept for one more short round, which a later phase makes. */
  readonly reservesRound?: boolean;
  /** Overrides the design's metric. */
  readonly metric?: Metric;
  /** Adds unscored starts under perf for every arm. */
  readonly profile?: boolean;
  /** Overrides the design's. */
  readonly autoDuration?: boolean;
  /** Reads back every arm's settings before the first round. Default: only where that can save trials. */
  readonly readBack?: boolean;
  /** An arm that cannot be built then reads back as a permanent failure. Default: it ends the experiment. */
  readonly mayNotBuild?: boolean;
  /** How long those read-backs took, without builds. The runner fills it in. */
  readonly readBackSeconds?: number;
  /** Why the arms must not take turns. Default: they do wherever that is fair. */
  readonly wholeTrialsBecause?: string;
  /** Shown to the user when the phase begins. */
  readonly note?: string;
}

/** A latency target, such as p99=1ms. */
export interface Slo {
  readonly percentile: Percentile;
  readonly limitUs: number;
}

/** A latency target for one route, or without one for all requests together. */
export interface RouteSlo extends Slo {
  readonly route?: string;
}

/** A limit on an arm's memory, or on what it keeps for each request. */
export interface MemorySlo {
  readonly metric: 'memory' | 'memory-growth';
  readonly limitBytes: number;
}

export interface Watch {
  /** By percentile, mean and worst, how much each route's latency may grow, as a fraction. */
  readonly margins: Readonly<Partial<Record<Percentile | 'latency' | 'max', number>>>;
  /** The same for figures of the whole arm. With these it also watches what is answered. Default: none. */
  readonly figures?: Readonly<Partial<Record<Metric, number>>>;
  readonly limits: readonly RouteSlo[];
  readonly memoryLimits?: readonly MemorySlo[];
  /** When time is up with no loss shown, it is enough to have ruled out this one. Default: the margin. */
  readonly lastMargin?: number;
  /** A gate that has passed is then checked on up to this many connections. Default: on no more. */
  readonly mostConnections?: number;
  /** That start may give the server the clients' CPUs too. */
  readonly mayUseAllCpus?: boolean;
}

/** How an experiment measures and judges, whatever it is about. */
export interface Method {
  /** `auto` is throughput, or CPU per request where the client is the limiter. */
  readonly metric: Metric | 'auto';
  /** The smallest change that matters, as a fraction. */
  readonly margin: number;
  /** With `stopping`, the most. */
  readonly rounds: number;
  readonly stopping?: Stopping;
  /** For the phase that the answer rests on. */
  readonly horizonSeconds?: number;
  readonly seed: number;
  /** `article` measures each arm's runs back to back, in order, and takes their median. */
  readonly protocol: 'shuffled' | 'article';
  readonly profile: boolean;
  /** Without `profile`, profiles the arms that are shown to differ in CPU time, where that takes no reboot. */
  readonly profilesDifferences?: boolean;
  /** Whether the verdicts decide the exit status. */
  readonly gate?: boolean;
  /** What a gate checks besides the metric. Default: nothing. */
  readonly watch?: Watch;
  /** Lets the testbed shorten trials that take turns. Default: each lasts as long as its spec says. */
  readonly autoDuration?: boolean;
}

/** All that is decided before the first trial. With the journal's trials it determines the rest. */
export interface Design extends Method {
  /** The name of its experiment type. */
  readonly kind: string;
  readonly title: string;
  /** What was known beforehand to limit the answer. */
  readonly cautions?: readonly string[];
  /** The requests whose answers the workload allows to differ between arms. */
  readonly mayDiffer?: readonly string[];
  /** It ends within the time that it announces. Default: only on real hosts. */
  readonly hasCeiling?: boolean;
}

export interface FixedDesign extends Design {
  readonly arms: readonly Arm[];
  readonly contrasts: readonly Contrast[];
  readonly ladder?: { readonly name: string; readonly source: string; readonly publishedOn?: string };
}

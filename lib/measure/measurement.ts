/** Microseconds; null when the tool did not report it. */
export interface Latencies {
  readonly mean: number | null;
  readonly max: number | null;
  readonly p50: number | null;
  readonly p90: number | null;
  readonly p99: number | null;
  readonly 'p99.99': number | null;
}

export interface ErrorCounts {
  readonly connect: number;
  readonly read: number;
  readonly write: number;
  readonly timeout: number;
  readonly status: number;
  /** Responses with the wrong body, where the tool checks. */
  readonly body?: number;
}

export interface OpenLoop {
  readonly offeredRate: number;
  /** How late the generator itself was, apart from waiting for the server. */
  readonly lagUs: Latencies;
  /** Timed from when each request was sent, as a closed-loop tool would. */
  readonly serviceLatencyUs: Latencies;
  readonly serviceHistogram?: string;
}

/** How many responses had each status, such as `{ "401": 303 }`. */
export type StatusCounts = Readonly<Record<string, number>>;

/** About this many bodies were of one kind, and had fewer than `underBytes` but at least half as many. */
export interface BodyCount {
  readonly kind:
    | 'empty'
    | 'error'
    | 'object'
    | 'list'
    | 'markup'
    | 'number'
    | 'text'
    | 'binary'
    | 'compressed'
    | 'unfinished';
  /** JSON that is laid out in lines. */
  readonly indented?: boolean;
  readonly underBytes: number;
  readonly count: number;
}

export interface Timing {
  /** Until a response's last byte. In an open loop, from when its request was due. */
  readonly latencyUs: Latencies;
  /** The mean time until a body's first byte. Only tunelab-load tells it. */
  readonly firstByteUs?: number;
}

/** What only tunelab-load tells, of all requests and of each route. */
export interface Answers {
  /** Of every response that was checked, timed or not. */
  readonly statuses?: StatusCounts;
  readonly bodies?: readonly BodyCount[];
  /** The requests that were sent one at a time, and so never queued. */
  readonly single?: Timing & Pick<RouteMeasurement, 'requests' | 'histogram'>;
}

/** What was found for one request of a mix. */
export interface RouteMeasurement extends Answers, Timing {
  /** The request's name in the workload, such as `POST /orders`. */
  readonly name: string;
  /** Responses, wrong ones included. */
  readonly requests: number;
  readonly requestsPerSecond: number;
  /** A failed connect belongs to no route, so `connect` is 0. */
  readonly errors: ErrorCounts;
  /** Absent when any status from 200 to 399 is right. */
  readonly expectedStatus?: number;
  readonly unexpectedStatuses: StatusCounts;
  /** The three worst latencies under the load that was not timed, as side by side. Worst first. */
  readonly untimedSlowestUs?: readonly number[];
  /** Encoded like the measurement's own. */
  readonly histogram: string;
}

/** What one run of a load tool found. */
export interface Measurement extends Answers, Timing {
  readonly requests: number;
  readonly requestsPerSecond: number;
  readonly errors: ErrorCounts;
  readonly valid: boolean;
  /** Why it is not valid. */
  readonly problems: readonly string[];
  /** The first response that a user of a flow could not go on from. It is among the problems too. */
  readonly flowFailure?: string;
  readonly tool?: string;
  readonly url?: string;
  readonly durationSeconds?: number;
  readonly connections?: number;
  readonly threads?: number;
  /** The latencies in nanoseconds: an HdrHistogram, V2 compressed, in base64. */
  readonly histogram?: string;
  /** Requests completed in each whole second. */
  readonly series?: readonly number[];
  readonly openLoop?: OpenLoop;
  /** The statuses behind `errors.status`, where the tool lists them. */
  readonly unexpectedStatuses?: StatusCounts;
  /** For a mix of two or more requests, in its order. Only tunelab-load tells them apart. */
  readonly routes?: readonly RouteMeasurement[];
  /** Responses that came before a measured stretch, and are in no other figure. */
  readonly warmupRequests?: number;
  /** Of responses, within the measured time. */
  readonly bytesRead?: number;
  /** Connections opened again, after a close or under churn. */
  readonly reconnects?: number;
  /** The generator's own CPU time within the measured time. */
  readonly cpuSeconds?: number;
  /** How many turns the measured time was split into. Absent for one unbroken run. */
  readonly turns?: number;
}

/** The bits of responses that arrived each second, without TCP's headers and repeats. */
export function goodputOf({ bytesRead, durationSeconds }: Measurement): number | null {
  return bytesRead && durationSeconds ? (8 * bytesRead) / durationSeconds : null;
}

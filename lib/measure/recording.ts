// What tunelab-record wrote during a round, and all the arithmetic of rates and costs. Each is a count over a count.
import { sum } from '../common/sum';
import { parseSamples, type Sample } from './counters/samples';
import type { Measurement } from './measurement';

export const STEP_SECONDS = 0.25;

/**
 * `cost`: arms side by side, for their CPU time. `timed`: one arm alone, for its rate and latency.
 * `single`: one arm with one request in flight, for what each route takes when nothing queues. `idle`: no load.
 */
export type Purpose = 'warm-up' | 'cost' | 'timed' | 'single' | 'idle';

export interface Slice {
  readonly purpose: Purpose;
  /** Those that are loaded, by their places in the round. */
  readonly arms: readonly number[];
  /** Load that comes first, so that the rate is counted in the middle of an unbroken run. */
  readonly leadInSeconds: number;
  readonly seconds: number;
}

/** One arm over about a quarter of a second. */
export interface Step {
  readonly purpose: Purpose;
  readonly seconds: number;
  readonly answers: number;
  /** Of the server and its services, as is the memory. */
  readonly cpuSeconds: number;
  readonly memoryBytes: number;
  /** Sockets and mappings of files too. Older results have no count. */
  readonly openFiles?: number;
  /** Threads, and processes that have ended and were never waited for. Older results have no count. */
  readonly tasks?: number;
  readonly slowestUs: number;
  /** The longest that requests waited without any answer. Only tunelab-load tells, and not in older results. */
  readonly silenceUs?: number;
  /** The part of the CPU time that went to a JIT's own threads. */
  readonly compilingSeconds?: number;
}

/** A group of processes since the reading before. */
export interface GroupUse {
  readonly processes: number;
  readonly cpuSeconds: number;
  /** The most that one thread wanted of a CPU. */
  readonly busiestSeconds: number;
  readonly compilingSeconds: number;
  readonly memoryBytes: number;
  readonly openFiles: number;
  readonly tasks: number;
}

const TIMES = ['cpuSeconds', 'busiestSeconds', 'compilingSeconds'] as const;

export interface Reading {
  readonly text: string;
  readonly host: Sample;
  /** By `ARM/server` and `ARM/service:NAME`. */
  readonly groups: ReadonlyMap<string, GroupUse>;
}

export interface Report {
  readonly status: string;
  readonly stdout: string;
  readonly stderr: string;
}

/** What one client sent to one arm in a slice. */
export interface Load {
  readonly arm: number;
  readonly client: number;
  readonly answers: number;
  /** Until the last answer. */
  readonly seconds: number;
  /** Those that came in the measured time, and not as the slice drained. */
  readonly inTime: number;
  /** The answers that the rate counts, and their time. */
  readonly counted: { readonly answers: number; readonly seconds: number };
  readonly cpuSeconds: number;
  readonly steps: readonly Pick<Step, 'answers' | 'slowestUs' | 'silenceUs'>[];
  /** From a tool that runs afresh for each slice. */
  readonly report?: Report;
}

/** A slice as it went. */
export interface Stretch extends Slice {
  readonly before: Reading;
  readonly readings: readonly Reading[];
  readonly loads: readonly Load[];
}

/** Undefined for a report that holds no result. */
export type ReportReader = (arm: number, report: Report) => Measurement | undefined;

export function sliceText({ purpose, arms, leadInSeconds, seconds }: Slice): string {
  return `${purpose} ${arms.join()} ${Math.round(leadInSeconds * 1000)} ${Math.round(seconds * 1000)}`;
}

/** Leaves out a slice that has not ended. */
export function parseRecording(text: string, readReport: ReportReader): Stretch[] {
  let last: Reading | undefined;
  return text
    .split(/^end\n/m)
    .slice(0, -1)
    .flatMap((block) => {
      const [before, readings] = [
        last,
        block
          .split(/^(?=at )/m)
          .slice(1)
          .map(parseReading),
      ];
      last = readings.at(-1);
      const [, purpose, arms, leadIn, length] =
        /^slice (?!open|close)(\S+) (\S+) (\d+) (\d+)/.exec(block) ?? [];
      if (!arms || !before) return [];
      const slice = {
        purpose: purpose as Purpose,
        arms: arms.split(',').map(Number),
        leadInSeconds: Number(leadIn) / 1000,
        seconds: Number(length) / 1000,
      };
      const loads = [...block.matchAll(/^said (\d+) (.*)$/gm)].flatMap(([, client, said = '']) =>
        said.split(';').flatMap((part) => parseLoad(part, Number(client), slice, readReport) ?? []),
      );
      return { ...slice, before, readings, loads };
    });
}

function parseReading(text: string): Reading {
  const groups = [...text.matchAll(/^group (\S+) (\d+) (-?\d+) (\d+) (-?\d+) (\d+) (\d+) (\d+)$/gm)].map(
    ([, name = '', processes, cpu, busiest, memory, compiling, files, tasks]): [string, GroupUse] => [
      name,
      {
        processes: Number(processes),
        cpuSeconds: Number(cpu) / 1e9,
        busiestSeconds: Number(busiest) / 1e9,
        compilingSeconds: Number(compiling) / 1e9,
        memoryBytes: Number(memory),
        openFiles: Number(files),
        tasks: Number(tasks),
      },
    ],
  );
  return { text, host: parseSamples(text)[0]!, groups: new Map(groups) };
}

function parseLoad(text: string, client: number, slice: Slice, readReport: ReportReader): Load | undefined {
  const [number, verb, ...words] = text.split(' ');
  const [arm, numbers] = [Number(number), words.map(Number)];
  if (verb === 'paused') {
    const [answers = 0, inTime = 0, elapsedUs = 0, cpuUs = 0] = numbers;
    const seconds = elapsedUs / 1e6;
    const steps = words.slice(6).map((step) => step.split(':').map(Number));
    return {
      arm,
      client,
      answers,
      seconds,
      inTime,
      counted: slice.leadInSeconds > 0 ? { answers: inTime, seconds: slice.seconds } : { answers, seconds },
      cpuSeconds: cpuUs / 1e6,
      steps: steps.map(([count = 0, slowestUs = 0, silenceUs]) => ({ answers: count, slowestUs, silenceUs })),
    };
  }
  if (verb !== 'ran') return undefined;
  const [seconds = 0, user = 0, system = 0] = numbers;
  const [stdout = '', stderr = ''] = words[4]!
    .split(':')
    .map((part) => Buffer.from(part, 'base64').toString());
  const report = { status: words[3]!, stdout, stderr };
  const { requests = 0, requestsPerSecond = 0, latencyUs } = readReport(arm, report) ?? {};
  // Such a tool does not count the answers of its lead-in.
  const answers = requests + requestsPerSecond * slice.leadInSeconds;
  return {
    arm,
    client,
    answers,
    seconds,
    inTime: requests,
    counted: { answers: requests, seconds: requests / requestsPerSecond || slice.seconds },
    cpuSeconds: user + system,
    steps: [{ answers, slowestUs: latencyUs?.max ?? 0 }],
    report,
  };
}

export const withPurpose = (stretches: readonly Stretch[], wanted: Purpose): Stretch[] =>
  stretches.filter(({ purpose }) => purpose === wanted);

export const loading = (stretches: readonly Stretch[], arm: number): Stretch[] =>
  stretches.filter(({ arms }) => arms.includes(arm));

/** Default: from every client. */
export function loadsOf(stretches: readonly Stretch[], arm: number, client?: number): Load[] {
  return stretches
    .flatMap(({ loads }) => loads)
    .filter((load) => load.arm === arm && load.client === (client ?? load.client));
}

export const answersIn = (loads: readonly Pick<Load, 'answers'>[]): number =>
  sum(loads.map(({ answers }) => answers));

export const secondsIn = (stretches: readonly Stretch[]): number =>
  sum(stretches.map(({ before, readings }) => readings.at(-1)!.host.seconds - before.host.seconds));

/** Of one client's loads. */
export function rateOf(loads: readonly Load[]): number {
  const counted = loads.map((load) => load.counted);
  return answersIn(counted) / sum(counted.map(({ seconds }) => seconds)) || 0;
}

/** By `server` and `service:NAME`. The counts and the memory are those at the end. */
export function useOf(readings: readonly Reading[], arm: number): Map<string, GroupUse> {
  const prefix = `${arm}/`;
  const groups = [...(readings.at(-1)?.groups ?? [])].filter(([name]) => name.startsWith(prefix));
  return new Map(
    groups.map(([name, last]) => {
      const total = (part: keyof GroupUse): number =>
        sum(readings.map((reading) => reading.groups.get(name)?.[part] ?? 0));
      const totals = TIMES.map((part) => [part, total(part)]);
      return [name.slice(prefix.length), { ...last, ...Object.fromEntries(totals) }];
    }),
  );
}

export const readingsIn = (stretches: readonly Stretch[]): Reading[] =>
  stretches.flatMap(({ readings }) => readings);

export const totalOf = (use: ReadonlyMap<string, GroupUse>, part: keyof GroupUse): number =>
  sum([...use.values()].map((group) => group[part]));

/** For each step, of which the last takes what is left. */
export function busyCpusIn({ before, readings }: Stretch, arm: number): number[] {
  const count = Math.max(1, readings.length - 1);
  return Array.from({ length: count }, (_, index) => {
    const own = readings.slice(index, index + 1 < count ? index + 1 : undefined);
    const seconds = own.at(-1)!.host.seconds - (readings[index - 1] ?? before).host.seconds;
    return totalOf(useOf(own, arm), 'cpuSeconds') / seconds;
  });
}

const longestSilence = (steps: Load['steps']): number =>
  Math.max(...steps.map(({ silenceUs = 0 }) => silenceUs));

/** The load and the host are stepped from the same moment, and the last step of each takes what is left. */
function stepsIn({ purpose, before, readings, loads }: Stretch, arm: number): Step[] {
  const own = loads.filter((load) => load.arm === arm);
  const count = Math.min(readings.length, ...own.map(({ steps }) => steps.length));
  return Array.from({ length: own.length > 0 ? count : 0 }, (_, index) => {
    const part = <T>(all: readonly T[]): T[] => all.slice(index, index + 1 < count ? index + 1 : undefined);
    const [use, sent] = [useOf(part(readings), arm), own.flatMap(({ steps }) => part(steps))];
    return {
      purpose,
      seconds: part(readings).at(-1)!.host.seconds - (readings[index - 1] ?? before).host.seconds,
      answers: answersIn(sent),
      cpuSeconds: totalOf(use, 'cpuSeconds'),
      compilingSeconds: totalOf(use, 'compilingSeconds') || undefined,
      memoryBytes: totalOf(use, 'memoryBytes'),
      openFiles: totalOf(use, 'openFiles'),
      tasks: totalOf(use, 'tasks'),
      slowestUs: Math.max(...sent.map(({ slowestUs }) => slowestUs)),
      silenceUs: Math.min(...own.map(({ steps }) => longestSilence(part(steps)))),
    };
  });
}

export function joinSteps(steps: readonly Step[]): Step {
  return {
    ...steps.at(-1)!,
    seconds: sum(steps.map(({ seconds }) => seconds)),
    answers: answersIn(steps),
    cpuSeconds: sum(steps.map(({ cpuSeconds }) => cpuSeconds)),
    slowestUs: Math.max(...steps.map(({ slowestUs }) => slowestUs)),
    silenceUs: longestSilence(steps),
  };
}

/** All the load that an arm had. Short turns are joined into steps of the usual length. */
export function seriesOf(stretches: readonly Stretch[], arm: number): Step[] {
  const series: Step[] = [];
  for (const step of stretches.flatMap((stretch) => stepsIn(stretch, arm))) {
    const last = series.at(-1);
    const joins = last?.purpose === step.purpose && last.seconds < STEP_SECONDS * 0.8;
    series.push(joins ? joinSteps([series.pop()!, step]) : step);
  }
  return series;
}

/** CPU seconds for each answer. */
export function costOf(steps: readonly Step[]): number {
  const { cpuSeconds, answers } = joinSteps(steps);
  return cpuSeconds / answers;
}

export function inParts<T>(all: readonly T[], count: number): T[][] {
  const startOf = (part: number): number => Math.round((part * all.length) / count);
  return Array.from({ length: count }, (_, part) => all.slice(startOf(part), startOf(part + 1)));
}

/** What a server can leak. */
export type Holding = 'memoryBytes' | 'openFiles' | 'tasks';

/**
 * From the first step to the last. A collector frees memory in lumps, so this compares the least of the first
 * quarter with the least of the last.
 */
export function growthOf(holding: Holding, steps: readonly Step[]): number {
  const [first = [], , , last = []] = inParts(steps, 4);
  const least = (part: readonly Step[]): number => Math.min(...part.map((step) => step[holding] ?? 0));
  return steps.length < 4 ? 0 : ((least(last) - least(first)) * steps.length) / (steps.length - last.length);
}

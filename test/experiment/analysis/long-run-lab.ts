// A gate on a simulated lab whose servers change as they run.
import { gateMethodOf } from '../../../lib/cli/experiment/gate';
import { analyse } from '../../../lib/experiment';
import { costOf } from '../../../lib/measure/recording';
import { revisedPace } from '../../../lib/measure/trial/later-starts';
import { compareDesign } from '../../../lib/experiment/types/compare/design';
import { CONDITIONS, normalSource, simulate, simulatedLab, untilDecided } from '../../rigs/simulated-lab';

const HEALTHY = {
  /** These get the seconds of load so far, and how many long starts came before. */
  cost: () => 1,
  slowestUs: () => 5000,
  silenceUs: () => 4000,
  memoryBytes: () => 6e7,
  openFiles: () => 20,
  tasks: () => 8,
  writtenFiles: () => 0,
  /** Beside a block for each of those. */
  writtenBytes: () => 0,
  liveHeapBytes: () => undefined,
  addedItems: () => undefined,
  addedItemBytes: () => undefined,
  backlogs: () => undefined,
  /** It gets how many rounds came before. */
  variantAnswers: () => undefined,
  /** What differs on more than 16 connections. It gets how many such starts came before. */
  withManyConnections: () => ({}),
  onAllCpus: {},
  atEqualRate: {},
  /** A factor on the cost of a whole start. It gets the start's length, and how many rounds came before. */
  luck: () => 1,
  /** For each step of the warm-up, a factor on the first cost after it. */
  warmupCosts: [],
  problems: [],
  isPaused: () => false,
  rate: () => 1,
  busyCpus: (rate) => rate,
  answers: () => 1000,
  keptBytes: 0,
  idleCpus: 0,
  latencies: () => ({}),
  statuses: { 200: 1000 },
  bodies: [{ kind: 'object', underBytes: 1024, count: 1000 }],
  pace: {},
  limiter: 'server-cpu',
  noise: 0.003,
};

/** A lab whose branch has these changes. Its short starts last two seconds. */
function labWith({ seed = 1, ...changes }, base) {
  const [lab, normal] = [
    simulatedLab({ seed, turns: true, noise: 0.002, identity: { sharedKernel: true } }),
    normalSource(seed),
  ];
  let [rounds, longStarts, busyStarts] = [0, 0, 0];
  function resultOf(result, arm, seconds, warmedSeconds) {
    const luck = arm.luck(seconds, rounds) * Math.exp(arm.noise * normal());
    const series = Array.from({ length: 4 * seconds }, (_, step) => ({
      purpose: 'cost',
      seconds: 0.25,
      answers: arm.isPaused(step / 4) ? 1 : arm.answers(step / 4),
      cpuSeconds: 0.1 * luck * arm.cost(warmedSeconds + step / 4, longStarts),
      slowestUs: arm.slowestUs(step / 4, longStarts),
      silenceUs: arm.silenceUs(step / 4, longStarts),
      memoryBytes: arm.memoryBytes(warmedSeconds + step / 4),
      openFiles: arm.openFiles(warmedSeconds + step / 4),
      tasks: arm.tasks(warmedSeconds + step / 4),
    }));
    const warmup = arm.warmupCosts.map((factor) => ({
      ...series[0],
      purpose: 'warm-up',
      cpuSeconds: factor * series[0].cpuSeconds,
    }));
    const server = 1e6 * costOf(series);
    const rate = arm.rate(seconds);
    const requestsPerSecond = result.measurement.requestsPerSecond * rate;
    return {
      ...result,
      series: [
        ...warmup,
        ...series,
        { ...series.at(-1), purpose: 'timed', cpuSeconds: arm.busyCpus(rate) / 4 },
      ],
      method: { ...result.method, schedule: { sideBySideSeconds: seconds, warmupSeconds: warmedSeconds } },
      valid: arm.problems.length === 0,
      problems: arm.problems,
      idleCpus: arm.idleCpus,
      writtenFiles: arm.writtenFiles(warmedSeconds + seconds),
      writtenBytes:
        4096 * arm.writtenFiles(warmedSeconds + seconds) + arm.writtenBytes(warmedSeconds + seconds),
      liveHeapBytes: arm.liveHeapBytes(warmedSeconds + seconds),
      addedItems: arm.addedItems(warmedSeconds + seconds),
      addedItemBytes: arm.addedItemBytes(warmedSeconds + seconds),
      statements: arm.statements,
      backlogs: arm.backlogs(warmedSeconds + seconds),
      variantAnswers: arm.variantAnswers(rounds),
      pace: arm.pace,
      limiter: arm.limiter,
      cpuUsPerRequest: { server, client: 20, total: server + 20 },
      memory: { bytes: series.at(-1).memoryBytes, growthBytesPerRequest: arm.keptBytes },
      measurement: {
        ...result.measurement,
        requestsPerSecond,
        statuses: arm.statuses,
        bodies: arm.bodies,
        ...arm.latencies(seconds),
      },
    };
  }
  async function* runRound(specs, options) {
    const seconds = (options.horizonSeconds ?? 2) + (options.longerBySeconds ?? 0);
    const { warmupSeconds = 0, longWarmupSeconds = 0 } = options.paces[0] ?? {};
    const warmedSeconds = Math.max(warmupSeconds, options.horizonSeconds ? longWarmupSeconds : 0);
    const [trials, isBusy] = [[], specs[0].shape.connections > 16];
    for await (const trial of lab.runRound(specs, options)) {
      const usual = { ...HEALTHY, ...(specs[trial.index].server === 'branch' ? changes : base) };
      const arm = {
        ...usual,
        ...(specs[0].onAllCpus && usual.onAllCpus),
        ...(specs[0].shape.rate && usual.atEqualRate),
        ...(isBusy && usual.withManyConnections(busyStarts)),
      };
      const result = resultOf(trial.result, arm, seconds, warmedSeconds);
      trials.push({
        ...trial,
        seconds: seconds * 0.7 + (warmedSeconds + (changes.startSeconds ?? 0)) / 2,
        result,
      });
    }
    const all = trials.map(({ result: { series } }) => [
      { ...series[0], purpose: 'warm-up', seconds: warmedSeconds },
      ...series,
    ]);
    const start = { ...options, isSideBySide: true };
    for (const { result } of trials)
      result.pace = revisedPace(
        { startSeconds: 0, requestsPerSecond: 10_000, ...options.paces[0], ...result.pace },
        all,
        start,
      );
    yield* trials;
    rounds++;
    if (options.horizonSeconds) longStarts++;
    if (isBusy) busyStarts++;
  }
  return { ...lab, runRound };
}

export async function gate(changes, flags = {}, more = {}, base = {}, budgetSeconds = 600) {
  const specs = ['main', 'branch'].map((server) => ({
    ...CONDITIONS,
    shape: { ...CONDITIONS.shape, connections: 16 },
    server,
    tuning: 'stock',
  }));
  const stopping = { budgetSeconds, usualSeconds: 78, whenDecided: true, precision: 0.02 };
  const method = untilDecided(0, { stopping, horizonSeconds: 30, ...gateMethodOf({ gate: true, ...flags }) });
  const results = await simulate({ ...compareDesign(specs, method), ...more }, labWith(changes, base));
  const longRounds = results.trials.filter(({ roundKind }) => roundKind).length / 2;
  const analysis = analyse(results);
  return {
    ...analysis.gate,
    text: analysis.gate.reasons.join(' '),
    rounds: results.trials.filter(({ phase }) => phase === 'main').length / 2,
    checks: results.trials.filter(({ phase }) => phase !== 'main').length / 2,
    connections: results.phases.at(-1).arms[0].spec.shape.connections,
    arms: analysis.arms.length,
    seconds: results.trials.reduce((total, { seconds }) => total + seconds, 0),
    longRounds,
    longestSeconds: Math.max(...results.trials.map(({ result }) => result.method.schedule.sideBySideSeconds)),
    isLong: results.trials.some(({ roundKind }) => roundKind === 'long'),
    ratio: analysis.comparisons[0].ratio,
    longSamples: analysis.method.longSamples,
  };
}

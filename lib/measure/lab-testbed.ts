import { setTimeout as sleep } from 'node:timers/promises';
import { applyTuning, type HostStatus, readFacts, readStatus, revertLab } from '../labs/engine';
import type { Lab } from '../labs/lab';
import { sum } from '../sum';
import { bootTweaks, parseTuning } from '../tuning';
import type { Testbed, TestbedDescription } from './testbed';
import { Equipment } from './trial/equipment';
import { digestSettings } from './trial/judge';
import { startProblems } from './trial/problems';
import { TrialRunner } from './trial/runner';

/** A throttled host needs longer than usual to earn its burst credit back. */
const THROTTLED_REST_FACTOR = 4;

export interface TestbedOptions {
  readonly onProgress?: (message: string) => void;
}

/** Makes a lab ready for experiments, and notes the state to bring back afterwards. */
export async function openTestbed(
  lab: Lab,
  { onProgress = () => {} }: TestbedOptions = {},
): Promise<Testbed> {
  const description = await describeLab(lab);
  const equipment = new Equipment(lab, onProgress);
  const runner = new TrialRunner(lab, description.hosts, equipment);
  const { restSeconds, rebootSeconds } = lab.identity;
  let restedAt = 0;
  const testbed: Testbed = {
    description,
    bootGroup: (tuning) => (rebootSeconds > 0 ? bootTweaks(parseTuning(tuning)).join() : ''),

    async reboot(tuning, signal) {
      runner.forgetClientSettings();
      await lab.lease?.(rebootSeconds);
      requireConverged(await applyTuning(lab, tuning, { reboot: 'always', onProgress, signal }));
    },

    async readBack({ tuning, server }, signal) {
      runner.forgetClientSettings();
      const { hostServer } = await equipment.workload(server);
      const status = (await applyTuning(lab, tuning, { server: hostServer, reboot: 'never', signal }))
        .server!;
      return {
        tweaks: status.tweaks,
        settingsDigest: digestSettings(status),
        problems: startProblems(status),
      };
    },

    forecastRound: (specs) => ({
      method: 'whole',
      seconds: sum(specs.map(({ shape }) => shape.warmupSeconds + shape.durationSeconds + restSeconds)),
    }),

    async *runRound(specs, { signal, wholeTrialsBecause: reason }) {
      for (const [index, spec] of specs.entries()) {
        const started = performance.now();
        const { result, files } = await testbed.runTrial(spec, signal);
        const seconds = (performance.now() - started) / 1000;
        yield { index, seconds, files, result: { ...result, method: { kind: 'whole', reason } } };
      }
    },

    async runTrial(spec, signal) {
      await sleep(Math.max(0, restedAt - Date.now()), undefined, { signal });
      const outcome = await runner.run(spec, signal);
      const factor = outcome.result.limiter === 'network-allowance' ? THROTTLED_REST_FACTOR : 1;
      restedAt = Date.now() + restSeconds * factor * 1000;
      return outcome;
    },

    async restore(tuning = description.status.tuning, found = description.status.server) {
      const server = found ?? undefined;
      runner.forgetClientSettings();
      const wasUntouched = tuning === 'stock' && !server;
      requireConverged(
        await (wasUntouched
          ? revertLab(lab, { onProgress, stopServer: true })
          : applyTuning(lab, tuning, { server, onProgress })),
      );
    },
  };
  return testbed;
}

function requireConverged(statuses: Readonly<Record<string, HostStatus>>): void {
  for (const [name, { state, tuning, reason }] of Object.entries(statuses)) {
    if (state !== 'converged')
      throw new Error(`The ${name} did not reach the tuning ${tuning}. ${reason ?? 'It awaits a reboot.'}`);
  }
}

async function describeLab(lab: Lab): Promise<TestbedDescription> {
  const [status, facts] = await Promise.all([
    readStatus(lab.server),
    Promise.all(
      [lab.server, ...lab.clients].map(async (host) => [host.name, await readFacts(host)] as const),
    ),
  ]);
  return {
    lab: lab.identity,
    hosts: Object.fromEntries(facts),
    defaultServer: facts[0]?.[1].defaultServer ?? 'tunelab-server',
    defaultLoad: facts[1]?.[1].defaultLoad ?? 'tunelab-load',
    status,
  };
}

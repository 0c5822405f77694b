import { applyTuning, type HostStatus, readFacts, readStatus, revertLab } from '../labs/engine';
import type { Lab } from '../labs/lab';
import { allHosts, onServer } from '../labs/servers';
import { bootTweaks, parseTuning } from '../tuning';
import type { Testbed, TestbedDescription } from './testbed';
import { Fleet } from './trial/fleet';
import { hideSecrets } from './workload';

export interface TestbedOptions {
  readonly onProgress?: (message: string) => void;
}

/** Makes a lab ready for experiments, and notes the state to bring back afterwards. */
export async function openTestbed(
  lab: Lab,
  { onProgress = () => {} }: TestbedOptions = {},
): Promise<Testbed> {
  const description = await describeLab(lab);
  const fleet = new Fleet(lab, description.hosts, onProgress);
  const { rebootSeconds } = lab.identity;
  return {
    description,
    bootGroup: (tuning) => (rebootSeconds > 0 ? bootTweaks(parseTuning(tuning)).join() : ''),

    async reboot(tuning, signal, host) {
      fleet.forget();
      await lab.lease?.(rebootSeconds);
      const statuses = await applyTuning(host ? onServer(lab, host) : lab, tuning, {
        reboot: 'always',
        onProgress,
        signal,
      });
      // A tuning that fails does so again in its arm's trial, and loses only that arm.
      requireConverged(
        Object.fromEntries(Object.entries(statuses).filter(([, { state }]) => state !== 'failed')),
      );
    },

    readBack: (spec, signal) =>
      fleet.of([spec]).readBack(spec, signal).then(hideSecrets, rethrowWithoutSecrets),
    forecastRound: (specs, options) => fleet.of(specs).forecast(specs, options),

    async *runRound(specs, options) {
      try {
        for await (const trial of fleet.of(specs).run(specs, options)) yield hideSecrets(trial);
      } catch (error) {
        rethrowWithoutSecrets(error);
      }
    },

    async restore(tuning = description.status.tuning, found = description.status.server) {
      const server = found ?? undefined;
      fleet.forget();
      const wasUntouched = tuning === 'stock' && !server;
      requireConverged(
        await (wasUntouched
          ? revertLab(lab, { onProgress, stopServer: true })
          : applyTuning(lab, tuning, { server, onProgress })),
      );
    },
  };
}

function rethrowWithoutSecrets(error: unknown): never {
  throw hideSecrets(error);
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
    Promise.all(allHosts(lab).map(async (host) => [host.name, await readFacts(host)] as const)),
  ]);
  return {
    lab: lab.identity,
    hosts: Object.fromEntries(facts),
    defaultServer: facts[0]?.[1].defaultServer ?? 'tunelab-server',
    defaultLoad: facts.at(-lab.clients.length)?.[1].defaultLoad ?? 'tunelab-load',
    status,
  };
}

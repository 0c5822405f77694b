import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync } from 'node:fs';
import { loadavg } from 'node:os';
import { join } from 'node:path';
import { messageOf } from '../../common/errors';
import { settle } from '../../common/settle';
import { findHost } from '../find-host';
import type { Check, Lab, LabOptions, LabProvider } from '../lab';
import { LocalHost } from './host';
import { layOut, type Layout, withServerOnAllCpus } from './layout';
import { checkEssentials, isInstalled, usableCores } from './machine';
import { openSandbox, type Sandbox, wire } from './sandbox';

/** Half a CPU of other work is enough to widen every interval. */
const QUIET_LOAD = 0.5;

interface LocalLab extends Lab {
  readonly server: LocalHost;
  readonly clients: readonly LocalHost[];
}

export const localProvider: LabProvider = { open, doctor, shell };

async function open({ name, flags }: LabOptions): Promise<LocalLab> {
  const problem = (await checkEssentials()).find((check) => check.outcome === 'problem');
  if (problem) throw new Error(problem.detail);

  const layout = layOut(flags, usableCores());
  const sandbox = await openSandbox();
  const identity = {
    kind: 'local',
    name,
    emulated: false,
    sharedKernel: true,
    pricePerHour: null,
    restSeconds: 0,
    rebootSeconds: 0,
  } as const;
  let copies = 0;
  const copy: Lab['copy'] = async ({ onAllCpus } = {}) => {
    const folder = join(sandbox.folder, `copy-${++copies}`);
    const own = onAllCpus ? withServerOnAllCpus(layout) : layout;
    return { identity, ...(await makeHosts({ ...sandbox, folder }, own)), close: async () => {} };
  };
  try {
    return { identity, ...(await makeHosts(sandbox, layout)), copy, close: sandbox.close };
  } catch (error) {
    await sandbox.close();
    throw error;
  }
}

async function makeHosts(
  sandbox: Sandbox,
  layout: Layout,
): Promise<Pick<LocalLab, 'server' | 'clients' | 'serverAddresses'>> {
  const server = new LocalHost(sandbox, layout.server);
  const clients = layout.clients.map((client) => new LocalHost(sandbox, client));
  await wire(sandbox, layout);
  await settle([server, ...clients].map((host) => host.configure()));
  return { server, clients, serverAddresses: layout.serverAddresses };
}

async function doctor({ flags }: LabOptions): Promise<Check[]> {
  const essentials = await checkEssentials();
  if (process.platform !== 'linux') return essentials;
  return [...essentials, checkCpus(flags), checkQuiet(), checkPerf(), checkBuildNetwork(), checkTun()];
}

function checkCpus(flags: LabOptions['flags']): Check {
  try {
    const { server, clients } = layOut(flags, usableCores());
    const detail = [server, ...clients].map(({ name, cpus }) => `${name} on ${cpus.join()}`).join('; ');
    return { name: 'CPUs', outcome: 'ok', detail };
  } catch (error) {
    return { name: 'CPUs', outcome: 'problem', detail: messageOf(error) };
  }
}

function checkQuiet(): Check {
  const [load = 0] = loadavg();
  const found = `load average ${load.toFixed(2)}`;
  if (load <= QUIET_LOAD) return { name: 'other work', outcome: 'ok', detail: found };
  return {
    name: 'other work',
    outcome: 'warning',
    detail: `${found}; stop other work, or expect wide intervals`,
  };
}

function checkPerf(): Check {
  if (isInstalled('perf')) return { name: 'perf', outcome: 'ok', detail: 'found' };
  return { name: 'perf', outcome: 'warning', detail: '--profile needs it: sudo apt-get install linux-perf' };
}

function checkBuildNetwork(): Check {
  const name = 'slirp4netns';
  if (isInstalled(name)) return { name, outcome: 'ok', detail: 'found' };
  return {
    name,
    outcome: 'warning',
    detail: `a workload's \`build\` needs it: sudo apt-get install ${name}`,
  };
}

function checkTun(): Check {
  const name = '/dev/net/tun';
  try {
    closeSync(openSync(name, 'r+'));
    return { name, outcome: 'ok', detail: 'found' };
  } catch {
    const detail =
      '--network, `tune` and `ablate` need to open it: run as root, or give a container --device /dev/net/tun';
    return { name, outcome: 'warning', detail };
  }
}

async function shell(options: LabOptions, hostName: string): Promise<number> {
  const lab = await open(options);
  try {
    const host = findHost(lab, hostName);
    options.onProgress(
      `A fresh local lab, which ends with this shell. The server is ${lab.serverAddresses[0]}.`,
    );
    const [program = '', ...args] = host.commandLine(['bash']);
    const [status] = await once(spawn(program, args, { stdio: 'inherit', env: host.environment }), 'exit');
    return status ?? 1;
  } finally {
    await lab.close();
  }
}

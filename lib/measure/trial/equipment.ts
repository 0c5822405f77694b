import { messageOf } from '../../common/errors';
import { parseCpuList } from '../../labs/cpu-list';
import type { HostFacts } from '../../labs/engine/status';
import type { Host, Lab } from '../../labs/lab';
import { type Workload, type WorkloadChoice, workloadLoader } from '../../workload';

const BUILD_TIMEOUT_SECONDS = 1800;

/** The programs that trials need, each built or installed on first use. */
export class Equipment {
  /** What could not be had, for every result to repeat. */
  readonly notices: string[] = [];
  private readonly programs = new Map<string, string>();
  private readonly installed = new Map<Host, Set<string>>();
  private readonly announced = new Set<string>();
  private spy?: Promise<string | undefined>;

  constructor(
    private readonly lab: Lab,
    private readonly onProgress: (message: string) => void,
    private readonly facts: Readonly<Record<string, HostFacts>> = {},
    private readonly load = workloadLoader(),
  ) {}

  cpusOf(host: Host): readonly number[] {
    const cpus = host.cpus ?? parseCpuList(this.facts[host.name]?.cpus ?? '');
    if (!cpus) throw new Error(`The ${host.name} did not say which CPUs it has. See \`tunelab logs\`.`);
    return cpus;
  }

  /** Installed on the host. */
  async workload(choice: WorkloadChoice, host: Host): Promise<Workload> {
    const workload = await this.load(choice);
    const installed = this.installed.get(host) ?? new Set();
    if (installed.has(workload.hostServer)) return workload;

    if (workload.hostServer.startsWith('workload:') && !this.announced.has(workload.name)) {
      this.announced.add(workload.name);
      this.onProgress(`Installing ${workload.name} on the server.`);
    }
    await workload.install(host);
    this.installed.set(host, installed.add(workload.hostServer));
    return workload;
  }

  /** The program's path on the host, and on its copies. `name` may be followed by its recipe's variables. */
  async program(host: Host, name: string, signal?: AbortSignal): Promise<string> {
    const key = `${host.name} ${name}`;
    if (!this.programs.has(key)) {
      const options = { online: true, timeoutSeconds: BUILD_TIMEOUT_SECONDS, signal };
      const { exitCode, stdout, stderr } = await host.run(
        ['tunelab-host', 'tool', ...name.split(' ')],
        options,
      );
      if (exitCode !== 0) throw new Error(`The ${host.name} has no ${name}. ${stderr.trim()}`);
      this.programs.set(key, stdout.trim());
    }
    return this.programs.get(key)!;
  }

  /** Without it, a profile of Python says what it lacks. */
  async pySpy(signal?: AbortSignal): Promise<string | undefined> {
    this.spy ??= this.program(this.lab.server, 'py-spy', signal).catch((error: unknown) => {
      signal?.throwIfAborted();
      this.onProgress(messageOf(error).split('\n')[0]!);
      return undefined;
    });
    return this.spy;
  }

  /** A trial is worth having without it. */
  async localityMeter(signal?: AbortSignal): Promise<string | undefined> {
    if (this.notices.length > 0) return undefined;
    try {
      return await this.program(this.lab.server, 'tunelab-steer', signal);
    } catch (error) {
      signal?.throwIfAborted();
      this.notices.push(`Locality was not measured. ${messageOf(error)}`);
      return undefined;
    }
  }
}

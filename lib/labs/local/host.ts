import { mkdir, readFile, writeFile } from 'node:fs/promises';
import { dirname, join, resolve } from 'node:path';
import { outsideRepository } from '../../common/git-environment';
import { cacheDir, packagePath } from '../../common/paths';
import type { Role } from '../../tuning';
import type { Host, RunOptions, RunResult } from '../lab';
import { runProcess } from '../run-process';
import type { HostLayout } from './layout';
import { hostPath } from './machine';
import type { Sandbox } from './sandbox';

export class LocalHost implements Host {
  readonly name: string;
  readonly role: Role;
  readonly cpus: readonly number[];
  private readonly stateDir: string;
  private readonly workDir: string;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly layout: HostLayout,
  ) {
    this.name = layout.name;
    this.role = layout.role;
    this.cpus = layout.cpus;
    this.stateDir = join(sandbox.folder, layout.name);
    this.workDir = join(this.stateDir, 'work');
  }

  /** Tells the engine what kind of host this is. */
  async configure(): Promise<void> {
    const settings = {
      role: this.role,
      scope: 'namespace',
      interfaces: this.layout.interfaces.join(' '),
      state_dir: this.stateDir,
      builds_dir: join(cacheDir(), 'builds'),
      scratch_dir: this.sandbox.scratch,
      runtime: 'process',
      default_server: 'tunelab-server',
      default_load: 'tunelab-load',
    };
    const lines = Object.entries(settings).map(([key, value]) => `${key}=${value}\n`);
    await mkdir(this.sandbox.reach(this.workDir), { recursive: true });
    await this.put('../host.conf', lines.join(''));
  }

  get environment(): NodeJS.ProcessEnv {
    return { ...outsideRepository(), PATH: hostPath(), TUNELAB_HOST_CONF: join(this.stateDir, 'host.conf') };
  }

  /** What this machine runs to have the host run `command`. */
  commandLine(command: readonly string[], { online, link }: RunOptions = {}): string[] {
    const { sandbox, layout, workDir } = this;
    const place = [`${this.networkFile(link)}.pid`, workDir, layout.cpus.join()];
    const script = packagePath('userdata', 'local', 'enter.sh');
    return [...sandbox.enter, 'bash', script, ...place, online ? 'online' : 'offline', ...command];
  }

  launcher(link?: number): string[] {
    return [
      'nsenter',
      `--net=${this.networkFile(link)}.net`,
      'taskset',
      '--cpu-list',
      this.layout.cpus.join(),
    ];
  }

  async run(command: readonly string[], options: RunOptions = {}): Promise<RunResult> {
    this.requireAlive();
    const label = `\`${command.slice(0, 3).join(' ')}\` on the ${this.name}`;
    const line = this.commandLine(command, options);
    const result = await runProcess(line, { ...options, label, env: this.environment });
    this.requireAlive();
    return result;
  }

  async put(path: string, content: Uint8Array | string): Promise<void> {
    const file = this.reach(path);
    await mkdir(dirname(file), { recursive: true });
    await writeFile(file, content);
  }

  async get(path: string): Promise<Buffer> {
    return readFile(this.reach(path));
  }

  /** Without its ending: `.pid` names the process that holds the namespace, and `.net` is the namespace. */
  private networkFile(link?: number): string {
    const { network, links } = this.layout;
    return join(this.sandbox.folder, link === undefined ? network : (links?.[link] ?? network));
  }

  private reach(path: string): string {
    this.requireAlive();
    return this.sandbox.reach(resolve(this.workDir, path));
  }

  private requireAlive(): void {
    if (!this.sandbox.isAlive())
      throw new Error(`The ${this.name} is gone: the local lab's processes have ended.`);
  }
}

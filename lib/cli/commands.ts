import type { Command } from 'commander';

export interface CommandEntry {
  readonly name: string;
  readonly summary: string;
  /** Only the command that is run gets loaded, which keeps `--help` quick. */
  readonly load: () => Promise<{ define(command: Command): void }>;
}

const entry = (name: string, summary: string, load: CommandEntry['load']): CommandEntry => ({
  name,
  summary,
  load,
});

/** By their heading in the help. */
export const COMMANDS: Readonly<Record<string, readonly CommandEntry[]>> = {
  Experiments: [
    entry('init', 'write a workload file for your own server', () => import('./commands/init')),
    entry('run', 'measure one tuning', () => import('./commands/run')),
    entry('ladder', 'measure every stage, beside the published figures', () => import('./commands/ladder')),
    entry(
      'compare',
      'compare tunings or servers; a CI check with --gate',
      () => import('./commands/compare'),
    ),
    entry(
      'ablate',
      'measure what each tweak, or each line of a file, contributes',
      () => import('./commands/ablate'),
    ),
    entry('sweep', 'measure latency against the offered rate', () => import('./commands/sweep')),
    entry('servers', 'measure popular servers before and after tuning', () => import('./commands/servers')),
    entry('tune', 'search for the best tuning of your server', () => import('./commands/tune')),
    entry('resume', 'finish an interrupted experiment', () => import('./commands/resume')),
  ],
  Results: [
    entry('report', "rebuild an experiment's report from its journal", () => import('./commands/report')),
    entry('import', "read other load tools' outputs", () => import('./commands/import')),
    entry('diff', 'compare two results folders, or two sets of outputs', () => import('./commands/diff')),
  ],
  Tunings: [
    entry('tweaks', 'explain the tweaks and ladders', () => import('./commands/tweaks')),
    entry('review', 'check each line of a sysctl file against a kernel', () => import('./commands/review')),
    entry('plan', 'show each setting that a tuning would write', () => import('./commands/plan')),
    entry('export', 'write a tuning for production hosts, with its undo', () => import('./commands/export')),
  ],
  Labs: [
    entry('doctor', 'check what a lab needs', () => import('./commands/doctor')),
    entry('deploy', 'create or update a lab', () => import('./commands/deploy')),
    entry('destroy', 'remove a lab', () => import('./commands/destroy')),
    entry('extend', "move a lab's deadline, and start it if stopped", () => import('./commands/extend')),
  ],
  Hosts: [
    entry('diagnose', 'watch a running server, and say what limits it', () => import('./commands/diagnose')),
    entry('apply', 'tune the hosts, and read the tuning back', () => import('./commands/apply')),
    entry('status', "read each tweak's state from the hosts", () => import('./commands/status')),
    entry('revert', 'put back every original setting', () => import('./commands/revert')),
    entry('shell', 'open a shell or run a command on a host', () => import('./commands/shell')),
    entry(
      'check-noqueue',
      "watch the server's transmit ring, with a qdisc and without",
      () => import('./commands/check-noqueue'),
    ),
    entry('logs', "print a host's logs", () => import('./commands/logs')),
  ],
};

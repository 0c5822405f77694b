// What `tunelab diagnose` costs a saturated server, measured in turns. Run as root, on two quiet CPUs:
//   node -r ./bin/checkout/typescript.cjs bench/watching.ts [--profile] [--rounds N]
//
// Two copies of nginx share one CPU, and their loads take turns. The watcher watches one copy, and runs only in
// that copy's turns, so that all its work falls on them. Then the copies swap, which cancels their own luck.
import { type ChildProcess, execFileSync, spawn, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { parseArgs } from 'node:util';
import { pairedEstimate, ratioOf } from '../lib/experiment/statistics';
import { parseTcp } from '../lib/measure/counters/network';
import { watchCommand } from '../lib/measure/diagnosis/watch';
import { change, interval } from '../lib/report/format';

const TURN_MS = 20;
/** The watcher's default. It is stopped half of the time, so the clock must run twice as long. */
const WATCHED_SECONDS = 10;
const PORTS = [8080, 8081];
/** perf ends its recording when its child `sleep` is stopped, so here `timeout` ends it instead. */
const PERF_WITHOUT_A_CHILD = `perf() {
  if [[ $1 != record ]]; then command perf "$@"; return; fi
  timeout --foreground --signal INT "\${*: -1}" perf "\${@:1:$#-3}" || (($? == 124))
}`;

const { values } = parseArgs({
  options: { profile: { type: 'boolean', default: false }, rounds: { type: 'string', default: '5' } },
});

const launch = ([program = '', ...words]: string[], cwd?: string): ChildProcess =>
  spawn(program, words, { cwd, detached: true, stdio: ['ignore', 'ignore', 'inherit'] });

function signal(group: ChildProcess, name: NodeJS.Signals): void {
  if (group.exitCode === null) process.kill(-group.pid!, name);
}

/** One segment carries each request, and one each response. */
const segments = (): number => parseTcp(readFileSync('/proc/net/snmp', 'utf8')).get('OutSegs') ?? 0;

async function startCopy(port: number, folder: string): Promise<ChildProcess> {
  const http = `access_log off; keepalive_requests 1000000000; server { listen ${port}; return 200 hi; }`;
  writeFileSync(join(folder, `${port}.conf`), `daemon off; pid ${port}.pid; events {} http { ${http} }`);
  launch(['taskset', '1', 'nginx', '-e', 'stderr', '-p', '.', '-c', `${port}.conf`], folder);
  await sleep(500);
  const load = launch(['taskset', '2', 'wrk', '-t1', '-c64', '-d1h', `http://127.0.0.1:${port}/`]);
  await sleep(500);
  signal(load, 'SIGSTOP');
  return load;
}

/** The log of the watched copy's throughput over the other's. */
async function watchOnce(loads: readonly ChildProcess[], watched: number): Promise<number> {
  const order = { port: PORTS[watched]!, seconds: 2 * WATCHED_SECONDS, profile: values.profile };
  const command = watchCommand(order, 'part');
  const watcher = launch(command.with(2, `${PERF_WITHOUT_A_CHILD}\n${command[2]}`));
  const totals = loads.map(() => ({ segments: 0, ms: 0 }));
  for (let turn = 0; watcher.exitCode === null; turn++) {
    const copy = ((turn + 1) >> 1) & 1;
    const [before, began] = [segments(), performance.now()];
    signal(watcher, copy === watched ? 'SIGCONT' : 'SIGSTOP');
    signal(loads[copy]!, 'SIGCONT');
    await sleep(TURN_MS);
    signal(loads[copy]!, 'SIGSTOP');
    totals[copy]!.segments += segments() - before;
    totals[copy]!.ms += performance.now() - began;
  }
  if (watcher.exitCode !== 0) throw new Error(`The watcher exited with status ${watcher.exitCode}.`);
  const rates = totals.map((total) => total.segments / total.ms);
  return Math.log(rates[watched]! / rates[1 - watched]!);
}

async function main(): Promise<void> {
  execFileSync('ip', ['link', 'set', 'lo', 'up']);
  const folder = mkdtempSync(join(tmpdir(), 'tunelab-watching-'));
  const loads = [await startCopy(PORTS[0]!, folder), await startCopy(PORTS[1]!, folder)];
  const rounds: number[] = [];
  while (rounds.length < Number(values.rounds)) {
    rounds.push(((await watchOnce(loads, 0)) + (await watchOnce(loads, 1))) / 2);
    console.log(`Round ${rounds.length}: ${change(Math.exp(rounds.at(-1)!))}`);
  }
  const { ratio, low, high } = ratioOf(pairedEstimate(rounds));
  console.log(`Throughput while watched: ${change(ratio)} (95% interval ${interval(low, high)})`);
  rmSync(folder, { recursive: true });
  // This is the first process of its namespace, so the kernel ends all the others with it.
  process.exit();
}

if (process.pid === 1) void main();
else {
  const namespaces = ['--pid', '--fork', '--mount-proc', '--net', '--kill-child'];
  const again = [process.execPath, ...process.execArgv, ...process.argv.slice(1)];
  process.exitCode = spawnSync('unshare', [...namespaces, ...again], { stdio: 'inherit' }).status ?? 1;
}

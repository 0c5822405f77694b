// The real command and AWS lab, with SSM in memory, the bucket in a folder, and the local lab's hosts as instances.
import { mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { main } from '../../../lib/cli/main';
import { JOURNAL_FILE, openResults } from '../../../lib/experiment';
import { openLab } from '../../../lib/labs/aws/lab';
import { readStatus } from '../../../lib/labs/engine';
import { LAB_KINDS } from '../../../lib/labs/kinds';
import { AccessLost } from '../../../lib/labs/lab';
import { BUCKET, labInMemory } from '../../rigs/aws/in-memory';
import { scratchFolders } from '../../rigs/command';
import { openLocalLab } from '../../rigs/local-lab';
import { describeWith } from '../../rigs/needs';

const FOLDER_AWS = '#!/bin/bash\ncp "${6/s3:\\//$BUCKETS}" "${7/s3:\\//$BUCKETS}"\n';
const RENEW = 'The token has expired. Sign in.';
const TUNING = 'stock,+no-gro';
const scratch = scratchFolders();

function bucketInFolder({ services }) {
  const folder = scratch();
  const fileOf = (key) => join(folder, BUCKET, key);
  for (const box of ['inbox', 'outbox']) mkdirSync(fileOf(box), { recursive: true });
  writeFileSync(fileOf('deadline'), '');
  writeFileSync(join(folder, 'aws'), FOLDER_AWS, { mode: 0o755 });
  Object.assign(services.s3, {
    PutObject: ({ Key, Body }) => writeFileSync(fileOf(Key), Body),
    GetObject: ({ Key }) => ({ Body: { transformToByteArray: () => readFileSync(fileOf(Key)) } }),
    DeleteObject: ({ Key }) => rmSync(fileOf(Key)),
  });
  return folder;
}

function agentOn(host, buckets) {
  const root = scratch();
  mkdirSync(join(root, 'var/lib'), { recursive: true });
  symlinkSync(dirname(host.environment.TUNELAB_HOST_CONF), join(root, 'var/lib/tunelab'));
  const variables = [
    `PATH=${buckets}:${host.environment.PATH}`,
    `BUCKETS=${buckets}`,
    `TUNELAB_ROOT=${root}`,
  ];
  return (script) => host.run(['env', ...variables, 'bash', '-c', script]);
}

/** Makes `--lab aws` open this lab. `beforeCall` sees each call to AWS, and may refuse it. */
function standInForAws(local, beforeCall) {
  const lab = labInMemory();
  const buckets = bucketInFolder(lab);
  [local.server, ...local.clients].forEach((host, index) => {
    lab.hosts[index].machine.execute = agentOn(host, buckets);
  });
  for (const client of [lab.aws.s3, lab.aws.ssm]) {
    const { send } = client;
    client.send = async (command) => (beforeCall(), send(command));
  }
  const instance = { type: 'c5n.xlarge', state: 'running', addresses: local.serverAddresses };
  const hosts = lab.recorded.map((host) => ({ ...host, instance }));
  const deployment = {
    name: 'tunelab',
    store: lab.store,
    ttlSeconds: 7200,
    terminated: [],
    prices: { total: 1, byType: {} },
    hosts,
  };
  const open = async () => {
    const opened = await openLab(lab.aws, deployment);
    return { ...opened, identity: { ...opened.identity, restSeconds: 0, rebootSeconds: 0 } };
  };
  jest.spyOn(LAB_KINDS.aws, 'load').mockResolvedValue({ open });
  return lab;
}

async function tunelab(...args) {
  let output = '';
  const spies = [process.stdout, process.stderr].map((stream) =>
    jest.spyOn(stream, 'write').mockImplementation((text) => Boolean((output += text))),
  );
  await main(args);
  for (const spy of spies) spy.mockRestore();
  const status = process.exitCode ?? 0;
  process.exitCode = undefined;
  return { status, output };
}

describeWith(['linux', 'namespaces', 'nft', 'ethtool'], 'AWS credentials that expire in a trial', () => {
  let local;
  beforeAll(async () => (local = await openLocalLab()));
  afterAll(() => local.close());

  test('end the experiment with one piece of advice, and `resume` finishes it and restores the host', async () => {
    const dir = scratch();
    let [isRenewed, refused] = [false, 0];
    const loadsSent = () => lab.callsOf('SendCommand').filter(isLoad).length;
    const isLoad = ({ Parameters }) =>
      Parameters.commands[0].includes(btoa('tunelab-host\0trial\0load').slice(0, 28));
    const lab = standInForAws(local, () => {
      if (isRenewed || loadsSent() < 2) return;
      refused++;
      throw new AccessLost(RENEW);
    });

    const brief = ['--rounds', '3', '--duration', '0.3', '--warmup', '0', '--connections', '4'];
    const { status, output } = await tunelab('run', TUNING, '--lab', 'aws', ...brief, '--out', dir);
    expect(status).toBe(1);
    expect(output.split(RENEW)).toHaveLength(2);
    expect(output).toContain(`tunelab resume ${dir}`);
    expect(output).toContain('`tunelab apply stock`');
    expect(refused).toBeLessThan(10);
    expect(openResults(dir).trials.map(({ result }) => result.valid)).toEqual([true]);
    expect((await readStatus(local.server)).tuning).toBe(TUNING);

    const kept = readFileSync(join(dir, JOURNAL_FILE), 'utf8');
    isRenewed = true;
    // The lock's holder is this very process, which would have ended.
    await local.server.run(['sed', '-i', 's/"pid":[0-9]*/"pid":2147483647/', 'experiment.lock']);
    expect(await tunelab('resume', dir)).toMatchObject({ status: 0 });
    expect(readFileSync(join(dir, JOURNAL_FILE), 'utf8').startsWith(kept)).toBe(true);
    expect(openResults(dir).trials.filter(({ result }) => result.valid)).toHaveLength(3);
    expect((await readStatus(local.server)).tuning).toBe('stock');
  });
});

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { stopOverdueHosts } from '../../lib/infra/handler/backstop';
import { callerForInvocation } from '../../lib/infra/handler/clients';
import { forCloudFormation, withLog } from '../../lib/infra/handler/messages';
import { checkLaunch, clearNetwork } from '../../lib/infra/handler/network';
import { awaitPlacementGroup, namePlacementGroup } from '../../lib/infra/handler/placement';
import { manageStore } from '../../lib/infra/handler/store';
import { awaitTuning, startTuning } from '../../lib/infra/handler/tuning';
import { isPassing } from '../../lib/labs/aws/clients';
import { setDeadline } from '../../lib/labs/aws/deadline';
import { BUCKET, labInMemory, skipPauses } from '../rigs/aws/in-memory';
import { awsError } from '../rigs/aws/world';
import { scratchFolders } from '../rigs/command';

const clock = skipPauses();
process.env.LAMBDA_TASK_ROOT = scratchFolders()();
writeFileSync(join(process.env.LAMBDA_TASK_ROOT, 'bundle.tar.gz'), 'bundle');

let lab;
beforeEach(() => {
  lab = labInMemory();
  jest.spyOn(console, 'log').mockImplementation(() => {});
});

const event = (RequestType, tweaks = 'none') => ({
  RequestType,
  RequestId: 'request-1',
  StackId: 'stack',
  ResourceProperties: {
    Bucket: BUCKET,
    Tuning: { base: '5', switches: { qdisc: 'on', dhcp: 'auto' }, tweaks },
    Hosts: lab.recorded,
    ClientTuning: 'stock,+reno',
    TtlSeconds: '5400',
    Tools: 'article',
    Pins: {},
  },
});

/** Gives the function that polls once. */
async function begin(type = 'Update') {
  const started = { ...event(type), ...(await startTuning(lab.aws, event(type))) };
  return () => awaitTuning(lab.aws, started);
}

async function finish(poll) {
  for (;;) {
    const { IsComplete, Data } = await poll();
    if (IsComplete) return Data;
    clock.pass(1);
  }
}

const failWith = (reason, log = []) => (lab.server.machine.failureOf = () => ({ reason, log }));

describe('a deploy', () => {
  it('ends only when every host has read this generation back, and then grants the ttl', async () => {
    const poll = await begin('Create');
    expect(lab.text('desired-state')).toMatch(/^generation\trequest-1$[^]*^server-plan\ttuning\t5,\+qdisc$/m);
    expect(await poll()).toEqual({ IsComplete: false });
    expect(lab.deadlineInMinutes()).toBe(20);
    expect(await poll()).toEqual({ IsComplete: true, Data: { Tuning: '5,+qdisc', Notices: 'none' } });
    expect(lab.deadlineInMinutes()).toBe(90);
  });

  it("gives the clients their own tuning, and records it with the region's prices", async () => {
    await begin();
    expect(lab.text('desired-state')).toContain('client-plan\ttuning\tstock,+reno\n');
    expect(JSON.parse(lab.text('lab.json'))).toMatchObject({
      clientTuning: 'stock,+reno',
      prices: { total: 0.5 },
    });
  });

  it('says so when it has only the built-in prices', async () => {
    lab.services.pricing.GetProducts = () => Promise.reject(awsError('AccessDeniedException'));
    expect((await finish(await begin())).Notices).toMatch(/tunelab's list for us-east-1.*AccessDenied/);
    expect(JSON.parse(lab.text('lab.json')).prices).toMatchObject({ region: 'us-east-1', total: 0.432 });
  });

  it('does not take success on an earlier generation for its own', async () => {
    lab.server.machine.converge = () => [
      ['state', 'converged'],
      ['generation', 'request-0'],
    ];
    await expect(finish(await begin())).rejects.toThrow(
      /within 50 minutes. The server: on an earlier generation/,
    );
  });

  it("fails with the host's reason and the end of its log, and leaves only a short lease", async () => {
    failWith(
      'mitigations=off is not in /proc/cmdline',
      Array.from({ length: 40 }, (_, n) => `${'x'.repeat(90)} ${n}`),
    );
    await expect(finish(await begin())).rejects.toThrow(
      /^The server \(i-server\) failed: mitigations=off is not in \/proc\/cmdline\nIts log ends:\n[^]* 39$/,
    );
    expect(lab.deadlineInMinutes()).toBe(20);
  });

  it('reports a failure only when it has stopped asking the other hosts', async () => {
    lab.server.machine.converge = () => [['state', 'failed']];
    lab.hosts[1].machine.up = false;
    await expect((await begin())()).rejects.toThrow('The server (i-server) failed');
    expect(lab.callsOf('CancelCommand')).toMatchObject([{ InstanceIds: ['i-client'] }]);
  });

  it('waits for hosts that are stopping, then starts them together', async () => {
    [lab.hosts[0].state, lab.hosts[1].state] = ['stopped', 'stopping'];
    const poll = await begin();
    await poll();
    lab.hosts[1].state = 'stopped';
    expect(await finish(poll)).toMatchObject({ Tuning: '5,+qdisc' });
    expect(lab.callsOf('StartInstances')).toMatchObject([{ InstanceIds: ['i-server', 'i-client'] }]);
  });

  it('says what to do when EC2 has no room to start them', async () => {
    lab.server.state = 'stopped';
    lab.services.ec2.StartInstances = () =>
      Promise.reject(awsError('InsufficientInstanceCapacity', 'Full.', 500));
    await expect(finish(await begin())).rejects.toThrow(/Full. .*placement=none/);
  });

  it('outlasts late registration, a reboot and throttling', async () => {
    const poll = await begin();
    lab.server.machine.lastPing = undefined;
    expect(await poll()).toEqual({ IsComplete: false });
    Object.assign(lab.server.machine, { lastPing: new Date(), up: false });
    expect(await poll()).toEqual({ IsComplete: false });
    lab.server.machine.up = true;
    jest.spyOn(lab.services.ec2, 'DescribeInstances').mockRejectedValueOnce(awsError('RequestLimitExceeded'));
    expect(await finish(poll)).toMatchObject({ Tuning: '5,+qdisc' });
  });

  it('takes a refusal for a lagging tag in the first minutes only', async () => {
    lab.services.ssm.SendCommand = () => Promise.reject(awsError('AccessDeniedException'));
    const poll = await begin('Create');
    expect(await poll()).toEqual({ IsComplete: false });
    clock.pass(6);
    await expect(poll()).rejects.toThrow('AccessDeniedException');
  });

  it('starts stopped hosts through throttling', async () => {
    lab.server.state = 'stopped';
    jest.spyOn(lab.services.ec2, 'StartInstances').mockRejectedValueOnce(awsError('RequestLimitExceeded'));
    expect(await finish(await begin())).toMatchObject({ Tuning: '5,+qdisc' });
  });

  it('gives up on a host that never reaches SSM, with its console', async () => {
    lab.server.machine.lastPing = undefined;
    await expect(finish(await begin())).rejects.toThrow(/for 35 minutes. Its subnet needs[^]*Kernel panic$/);
  });

  it('names a host that was terminated, and writes nothing once all are gone', async () => {
    for (const host of lab.hosts) host.state = 'terminated';
    await expect(finish(await begin())).rejects.toThrow('The server (i-server) has been terminated');
    expect(lab.text('deadline')).toBeUndefined();
  });

  it('tells the hosts when a shorter ttl brings the deadline closer', async () => {
    await setDeadline(lab.store, 8 * 3600);
    await finish(await begin());
    expect(lab.deadlineInMinutes()).toBe(90);
    expect(lab.server.machine.scripts.at(-1)).toMatch(/tunelab-guard' 'refresh/);
  });
});

describe('a rollback', () => {
  beforeEach(() => (lab.stack.StackStatus = 'UPDATE_ROLLBACK_IN_PROGRESS'));

  it('puts the earlier tuning back, through throttling', async () => {
    jest.spyOn(lab.aws.cloudFormation, 'send').mockRejectedValueOnce(awsError('Throttling'));
    expect(await finish(await begin())).toEqual({ Tuning: '5,+qdisc', Notices: 'none' });
    expect(lab.server.machine.generations).toEqual(['request-1']);
  });

  it.each([
    ['stopped', () => (lab.server.state = 'stopped'), 'They are stopped'],
    ['terminated', () => (lab.server.state = 'terminated'), 'terminated'],
    ['hung', () => (lab.server.machine.up = false), 'within 10 minutes'],
    ['broken', () => failWith('the disk is full'), 'the disk is full'],
  ])('succeeds with a %s host, and says that the tuning was not read back', async (_, damage, notice) => {
    damage();
    const outputs = await finish(await begin());
    expect(outputs).toEqual({ Tuning: '5,+qdisc (not read back)', Notices: expect.stringContaining(notice) });
    expect(lab.callsOf('StartInstances')).toEqual([]);
  });
});

describe('the store', () => {
  it('refuses a mistyped tweak before any host exists', async () => {
    await expect(manageStore(lab.aws, event('Create', '+busy-pol'))).rejects.toThrow(
      'Did you mean "busy-poll"?',
    );
  });

  it('is emptied on deletion, past one page, whatever the tuning', async () => {
    for (let n = 0; n < 2001; n++) await lab.store.write(`outbox/${n}`, '');
    await manageStore(lab.aws, event('Delete', '+busy-pol'));
    expect(lab.objects.size).toBe(0);
  });

  it('can be deleted when its bucket is already gone', async () => {
    lab.services.s3.ListObjectsV2 = () => Promise.reject(awsError('NoSuchBucket'));
    await expect(manageStore(lab.aws, event('Delete'))).resolves.toBeUndefined();
  });
});

describe('the network', () => {
  const network = (RequestType, OwnVpcId = 'vpc-1') => ({
    RequestType,
    StartedAt: Date.now(),
    ResourceProperties: { SubnetId: 'subnet-1', OwnVpcId, InstanceTypes: ['c5n.xlarge'] },
  });

  it('stops a plain `cdk deploy` on the free plan, but not for a check that cannot be made', async () => {
    await checkLaunch(lab.aws, network('Create'));
    lab.services.freeTier.plan = 'FREE';
    lab.services.ec2.DescribeInstanceTypes = () => ({ InstanceTypes: [{ InstanceType: 'c5n.xlarge' }] });
    await expect(checkLaunch(lab.aws, network('Create'))).rejects.toThrow('cannot launch c5n.xlarge');
    await checkLaunch(lab.aws, network('Delete'));
  });

  it("waits for GuardDuty's endpoint to go, but never holds up a deletion for good", async () => {
    lab.services.ec2.DescribeVpcEndpoints = () => ({ VpcEndpoints: [{ State: 'Deleting' }] });
    const deletion = network('Delete');
    expect(await clearNetwork(lab.aws, deletion)).toEqual({ IsComplete: false });
    clock.pass(11);
    expect(await clearNetwork(lab.aws, deletion)).toEqual({ IsComplete: true });
    lab.services.ec2.DescribeVpcEndpoints = () => Promise.reject(awsError('UnauthorizedOperation'));
    expect(await clearNetwork(lab.aws, network('Delete'))).toEqual({ IsComplete: true });
  });

  it("leaves the user's own VPC alone", async () => {
    await clearNetwork(lab.aws, network('Delete', ''));
    expect(lab.callsOf('DescribeVpcEndpoints')).toEqual([]);
  });
});

describe('the placement group', () => {
  const begin = async (RequestType, PhysicalResourceId) => {
    const event = {
      RequestType,
      RequestId: 'one',
      PhysicalResourceId,
      ResourceProperties: { Bucket: BUCKET },
    };
    return { ...event, ...(await namePlacementGroup(lab.aws, event)) };
  };
  const lists = (...states) => {
    lab.services.ec2.DescribePlacementGroups = () => ({
      PlacementGroups: states.map((State) => ({ State })),
    });
  };

  it('keeps its name through an update, and is not made twice when the list lags', async () => {
    expect((await begin('Update', 'first')).PhysicalResourceId).toBe('first');
    const event = await begin('Create');
    lists();
    lab.services.ec2.CreatePlacementGroup = () => Promise.reject(awsError('InvalidPlacementGroup.Duplicate'));
    expect(await awaitPlacementGroup(lab.aws, event)).toEqual({ IsComplete: false });
    lists('available');
    expect(await awaitPlacementGroup(lab.aws, event)).toEqual({ IsComplete: true });
  });

  it("waits for its hosts to leave, and then fails in EC2's words", async () => {
    const event = await begin('Delete', 'first');
    lists('available');
    lab.services.ec2.DeletePlacementGroup = () => Promise.reject(awsError('InvalidPlacementGroup.InUse'));
    expect(await awaitPlacementGroup(lab.aws, event)).toEqual({ IsComplete: false });
    clock.pass(11);
    await expect(awaitPlacementGroup(lab.aws, event)).rejects.toThrow('InUse');
  });

  it('fails at once at a limit, and rolls back although it was never made', async () => {
    lists();
    lab.services.ec2.CreatePlacementGroup = () => Promise.reject(awsError('PlacementGroupLimitExceeded'));
    await expect(awaitPlacementGroup(lab.aws, await begin('Create'))).rejects.toThrow('LimitExceeded');
    expect(await awaitPlacementGroup(lab.aws, await begin('Delete', 'first'))).toEqual({ IsComplete: true });
  });
});

it('starts no call that could outlast the function, and leaves it to the next poll', async () => {
  const [caller, call] = [callerForInvocation(), async () => 'sent'];
  expect(await caller(call)).toBe('sent');
  clock.pass(4);
  expect(await caller(call).catch(isPassing)).toBe(true);
});

describe('the backstop', () => {
  async function stopsAfter(minutes) {
    clock.pass(minutes);
    await stopOverdueHosts(lab.aws, BUCKET);
    return lab
      .callsOf('StopInstances')
      .map(({ InstanceIds, Force }) => `${InstanceIds}${Force ? ' by force' : ''}`);
  }

  it('stops hosts just after the deadline, and forces off one that hangs', async () => {
    await setDeadline(lab.store, 3600);
    expect(await stopsAfter(62)).toEqual([]);
    expect(await stopsAfter(2)).toEqual(['i-server', 'i-client']);
    lab.hosts[1].state = 'stopped';
    expect(await stopsAfter(5)).toHaveLength(2);
    expect((await stopsAfter(5)).slice(2)).toEqual(['i-server by force']);
  });

  it.each([undefined, 'soon', ''])(
    'takes the deadline %p as passed, after the grace of a start',
    async (text) => {
      if (text !== undefined) await lab.store.write('deadline', text);
      expect(await stopsAfter(15)).toEqual([]);
      expect(await stopsAfter(5)).toHaveLength(2);
    },
  );

  it('stops the other hosts when EC2 refuses one', async () => {
    jest.spyOn(lab.services.ec2, 'StopInstances').mockRejectedValueOnce(awsError('OperationNotPermitted'));
    await expect(stopsAfter(30)).rejects.toThrow('OperationNotPermitted');
    expect(lab.hosts.map(({ state }) => state)).toEqual(['running', 'stopping']);
  });
});

it("fits any failure into CloudFormation's response, with room for the provider's own fields", () => {
  const nasty = fc.string({ unit: fc.constantFrom('"', '\\', '\n', 'é', '🔥', '\u001b', 'a'), minLength: 1 });
  const text = fc.tuple(nasty, fc.nat(900)).map(([piece, times]) => piece.repeat(times));
  const fits = (cause, log) => {
    try {
      forCloudFormation(new Error(withLog(cause, 'Its log ends:', log)));
    } catch ({ message, stack }) {
      return Buffer.byteLength(JSON.stringify(message + stack)) < 3100;
    }
    return false;
  };
  fc.assert(fc.property(text, text, fits), { seed: 1, numRuns: 40 });
});

import { randomUUID } from 'node:crypto';
import { CloudFormationClient } from '@aws-sdk/client-cloudformation';
import { EC2Client } from '@aws-sdk/client-ec2';
import { TAGS } from '../../../lib/labs/aws-shape/names';
import { Store } from '../../../lib/labs/aws/store';
import { FreeTier, pricing } from './billing';
import { ScriptedMachine } from './scripted-machine';
import { SsmDouble } from './ssm-double';
import { awsError, REGION } from './world';

export const BUCKET = 'lab-bucket';

/** A client without sockets or credentials, which hands each command to the method of its name. */
const client = (service, calls, prototype = {}) =>
  Object.assign(Object.create(prototype), {
    async send(command) {
      const action = command.constructor.name.replace(/Command$/, '');
      calls.push({ action, ...command.input });
      return service[action](command.input);
    },
  });

function s3Service(objects) {
  return {
    GetObject({ Key }) {
      if (!objects.has(Key)) throw awsError('NoSuchKey');
      const { content, ETag } = objects.get(Key);
      return { ETag, Body: { transformToByteArray: async () => content } };
    },
    PutObject({ Key, Body, IfMatch }) {
      if (IfMatch && IfMatch !== objects.get(Key)?.ETag) throw awsError('PreconditionFailed');
      objects.set(Key, { content: Buffer.from(Body), ETag: randomUUID() });
    },
    DeleteObject: ({ Key }) => objects.delete(Key),
    ListObjectsV2: () => ({ Contents: [...objects.keys()].slice(0, 1000).map((Key) => ({ Key })) }),
    DeleteObjects({ Delete }) {
      for (const { Key } of Delete.Objects) objects.delete(Key);
      return {};
    },
  };
}

function ec2Service(hosts) {
  const move = (from, to) => (request) => {
    for (const host of hosts.filter(({ instanceId }) => request.InstanceIds.includes(instanceId))) {
      if (!from.includes(host.state)) throw awsError('IncorrectInstanceState');
      host.state = to;
    }
  };
  const describe = ({ instanceId, state, startedAt }) => ({
    InstanceId: instanceId,
    InstanceType: 'c5n.xlarge',
    State: { Name: state },
    LaunchTime: startedAt,
    Tags: [
      { Key: TAGS.lab, Value: 'tunelab' },
      { Key: TAGS.store, Value: BUCKET },
    ],
    NetworkInterfaces: [1, 0].map((DeviceIndex) => ({
      Attachment: { DeviceIndex },
      PrivateIpAddress: `10.0.0.1${DeviceIndex}`,
    })),
  });
  return {
    DescribeInstances: ({ Filters }) => ({
      Reservations: [
        { Instances: hosts.filter(({ state }) => Filters.at(-1).Values.includes(state)).map(describe) },
      ],
    }),
    StartInstances: move(['stopped'], 'running'),
    StopInstances: move(['running', 'stopping'], 'stopping'),
    GetConsoleOutput: () => ({ Output: Buffer.from('Booting\r\nKernel panic\r\n').toString('base64') }),
  };
}

/** A lab in memory. Tests change `hosts`, `stack` and the methods of `services`. */
export function labInMemory(names = ['server', 'client']) {
  const hosts = names.map((name) => ({
    name,
    role: name.split('-')[0],
    instanceId: `i-${name}`,
    state: 'running',
    startedAt: new Date(),
    machine: new ScriptedMachine(),
  }));
  const [objects, calls, stack] = [new Map(), [], { StackStatus: 'UPDATE_IN_PROGRESS' }];
  const services = {
    cloudFormation: { DescribeStacks: () => ({ Stacks: [stack] }) },
    freeTier: new FreeTier(),
    pricing: { ...pricing },
    s3: s3Service(objects),
    ec2: ec2Service(hosts),
    ssm: new SsmDouble(
      (id) => hosts.find(({ instanceId, state }) => instanceId === id && state === 'running')?.machine,
    ),
  };
  const aws = {
    region: REGION,
    s3: client(services.s3, calls),
    // The SDK's paginators check the class.
    ec2: client(services.ec2, calls, EC2Client.prototype),
    ssm: client(services.ssm, calls),
    freeTier: client(services.freeTier, calls),
    pricing: client(services.pricing, calls),
    cloudFormation: client(services.cloudFormation, calls, CloudFormationClient.prototype),
  };
  return {
    ...{ aws, hosts, stack, services, objects },
    server: hosts[0],
    recorded: hosts.map(({ name, role, instanceId }) => ({ name, role, instanceId, type: 'c5n.xlarge' })),
    store: new Store(aws.s3, BUCKET),
    text: (key) => objects.get(key)?.content.toString(),
    callsOf: (wanted) => calls.filter(({ action }) => action === wanted),
    /** Minutes from now, to the nearest. */
    deadlineInMinutes: () => Math.round((objects.get('deadline').content * 1000 - Date.now()) / 60_000),
  };
}

/** Makes each pause between polls pass at once, on a clock that moves only by those pauses. */
export function skipPauses() {
  const timers = jest.requireActual('node:timers/promises');
  let now;
  beforeEach(() => {
    now = Math.floor(Date.now() / 1000) * 1000;
    jest.spyOn(Date, 'now').mockImplementation(() => now);
    jest.spyOn(timers, 'setTimeout').mockImplementation((ms, _, { ref = true } = {}) => {
      // The double's own waits are not the caller's time.
      if (ref) now += ms;
      return new Promise((resolve) => setImmediate(resolve));
    });
  });
  afterEach(() => jest.restoreAllMocks());
  return { pass: (minutes) => void (now += minutes * 60_000) };
}

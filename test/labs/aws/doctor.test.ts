import { judgeQuota } from '../../../lib/labs/aws/doctor/quota';
import { checkRoundTrip } from '../../../lib/labs/aws/doctor/round-trip';
import { checkTypes } from '../../../lib/labs/aws/doctor/types';
import { findZones, judgeZone } from '../../../lib/labs/aws/doctor/zones';
import { resolveShape, typeNames } from '../../../lib/labs/aws-shape';
import { keptHosts } from '../../../lib/labs/aws-shape/replacement';
import { labInMemory } from '../../rigs/aws/in-memory';

const OFFERED = { a: ['c5n.xlarge'], b: ['c5n.xlarge', 'c5n.4xlarge'], c: [] };
const { aws, services } = labInMemory();
Object.assign(services.ec2, {
  DescribeAvailabilityZones: () => ({
    AvailabilityZones: [...'cba'].map((letter, n) => ({
      ZoneName: `us-east-2${letter}`,
      ZoneId: `use2-az${n + 1}`,
    })),
  }),
  DescribeInstanceTypeOfferings: () => ({
    InstanceTypeOfferings: Object.entries(OFFERED).flatMap(([letter, types]) =>
      types.map((InstanceType) => ({ Location: `us-east-2${letter}`, InstanceType })),
    ),
  }),
  DescribeSubnets: ({ SubnetIds }) => ({ Subnets: SubnetIds ? [{ AvailabilityZone: 'us-east-2c' }] : [] }),
  DescribeInstanceTypes: () => ({
    InstanceTypes: OFFERED.b.map((InstanceType) => ({
      InstanceType,
      ProcessorInfo: { SupportedArchitectures: ['x86_64'] },
      PlacementGroupInfo: { SupportedStrategies: ['cluster'] },
      NetworkInfo: { MaximumNetworkInterfaces: 3 },
      VCpuInfo: { ValidCores: [2] },
    })),
  }),
});
const checkZone = async (ec2, shape) =>
  judgeZone(await findZones(ec2, typeNames(shape), shape.network), Boolean(shape.network.existing));
const finding = (outcome, detail) => ({ outcome, detail: expect.stringContaining(detail) });

it.each([
  [
    {},
    'problem',
    'lacks a type. Zones that offer c5n.xlarge and c5n.4xlarge: us-east-2b (use2-az2). Add -c zone=us-east-2b',
  ],
  [{ zone: 'use2-az2' }, 'ok', 'us-east-2b'],
  [{ zone: 'eu-west-1a' }, 'problem', 'not in this region'],
  [{ vpcId: 'vpc-01234567', subnetId: 'subnet-01234567' }, 'problem', 'Use a subnet in one of them'],
  [{ serverType: 'c5n.xlarge,c8g.xlarge' }, 'problem', 'No zone here offers c5n.xlarge and c8g.xlarge'],
])('checks the zone of %j for both types', async (settings, outcome, detail) => {
  expect(await checkZone(aws.ec2, resolveShape(settings))).toEqual(finding(outcome, detail));
});

it.each([
  [{}, 'ok', 'c5n.xlarge, c5n.4xlarge'],
  [{ serverType: 'q9.large' }, 'problem', 'This region has no q9.large'],
  [{ interfaces: 4 }, 'problem', 'takes 3 interfaces'],
  [{ serverCores: 1 }, 'problem', 'takes 2 cores'],
])('asks EC2 about the types of %j', async (settings, outcome, detail) => {
  expect(await checkTypes(aws.ec2, resolveShape(settings))).toEqual(finding(outcome, detail));
});

it.each([
  [{}, 32, 12, 'ok', 'needs 20 vCPUs'],
  [{ kernel: '6.1,6.12', copies: 3 }, 32, 0, 'problem', 'needs 40 vCPUs'],
  [{}, 32, 16, 'problem', 'Ask for 36 or more'],
  [{ serverType: 'c5n.metal' }, 32, 0, 'warning', 'leaves out the c5n.metal'],
])('judges %j against a quota of %i with %i in use', (settings, quota, used, outcome, detail) => {
  expect(judgeQuota(resolveShape(settings), quota, used)).toEqual(finding(outcome, detail));
});

it.each([
  [{ vpcId: 'vpc-01234567', subnetId: 'subnet-01234567' }, 'ok', 'us-east-2-cmh-1a'],
  [{ zone: 'us-east-2a' }, 'problem', 'No zone here offers'],
])('takes a Local Zone only for a subnet that is in it: %j', async (settings, outcome, detail) => {
  const ZoneName = 'us-east-2-cmh-1a';
  const { ec2 } = services;
  jest.spyOn(ec2, 'DescribeAvailabilityZones').mockImplementationOnce(({ Filters }) => ({
    AvailabilityZones: Filters ? [] : [{ ZoneName, ZoneType: 'local-zone' }],
  }));
  jest.spyOn(ec2, 'DescribeInstanceTypeOfferings').mockReturnValueOnce({
    InstanceTypeOfferings: OFFERED.b.map((InstanceType) => ({ Location: ZoneName, InstanceType })),
  });
  if (settings.subnetId)
    jest.spyOn(ec2, 'DescribeSubnets').mockReturnValueOnce({ Subnets: [{ AvailabilityZone: ZoneName }] });
  expect(await checkZone(aws.ec2, resolveShape(settings))).toEqual(finding(outcome, detail));
});

it('takes the first zone with a default subnet for the default, as the template does', async () => {
  jest
    .spyOn(services.ec2, 'DescribeSubnets')
    .mockReturnValueOnce({ Subnets: [{ AvailabilityZone: 'us-east-2b' }] });
  expect(await checkZone(aws.ec2, resolveShape({}))).toMatchObject({ outcome: 'ok' });
});

it.each([
  [{ ttl: '3h', clients: 2 }, ['server', 'client']],
  [{ serverCores: 1 }, ['client']],
  [{ kernel: '6.12' }, []],
  [{ zone: 'use2-az2' }, []],
])('knows which hosts outlast a change to %j', (settings, kept) => {
  expect(keptHosts(resolveShape({}), resolveShape(settings))).toEqual(kept);
});

describe('the round trip', () => {
  function labThat(ping, lift = 'lifted') {
    const steps = [];
    const host = (name) => ({
      async run([program, , action]) {
        steps.push(`${name} ${program === 'ping' ? program : action}`);
        return { exitCode: 0, stdout: program === 'ping' ? ping() : lift, stderr: '' };
      },
    });
    return { steps, server: host('server'), clients: [host('client')], serverAddresses: ['10.0.0.10'] };
  }
  const mean = (ms) => () => `rtt min/avg/max/mdev = 0.041/${ms}/0.310/0.012 ms\n`;

  it('is measured while both hosts have lifted their coalescing', async () => {
    const lab = labThat(mean('0.052'));
    expect(await checkRoundTrip(lab)).toEqual(
      finding('ok', 'Mean 52 µs, least 41 µs, with coalescing lifted'),
    );
    expect(lab.steps).toEqual([
      'server lift',
      'client lift',
      'client ping',
      'server restore',
      'client restore',
    ]);
  });

  it('warns of hosts that are far apart, and stays out of an experiment', async () => {
    expect(await checkRoundTrip(labThat(mean('0.140')))).toEqual(finding('warning', 'at most 60 µs'));
    expect(await checkRoundTrip(labThat(mean('0.052'), 'busy'))).toEqual(finding('warning', 'Not measured'));
    expect(await checkRoundTrip(labThat(() => '100% packet loss'))).toEqual(
      finding('problem', 'packet loss'),
    );
  });

  it('restores coalescing when the ping cannot be run', async () => {
    const lab = labThat(() => JSON.parse('lost'));
    await expect(checkRoundTrip(lab)).rejects.toThrow('lost');
    expect(lab.steps.slice(-2)).toEqual(['server restore', 'client restore']);
  });
});

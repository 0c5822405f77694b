import fc from 'fast-check';
import {
  joinTuning,
  parametersFor,
  parameterName,
  SWITCHED_STAGES,
} from '../../../lib/labs/aws-shape/parameters';
import { resolveShape } from '../../../lib/labs/aws-shape';
import { contextFlags, readContext } from '../../../lib/labs/aws-shape/context';
import { wantedContext } from '../../../lib/labs/aws/wanted';
import { parseTuning, TWEAKS } from '../../../lib/tuning';

const shape = (context) => resolveShape(readContext(context));

describe('context keys', () => {
  it.each([
    [{}, 'al2023-ami-kernel-6.1-x86_64'],
    [{ kernel: 6.12 }, 'al2023-ami-kernel-6.12-x86_64'],
    [{ kernel: '6.18', serverType: ' C7GN.xlarge ' }, 'al2023-ami-kernel-6.18-arm64'],
    [{ serverType: 'im4gn.large' }, 'al2023-ami-kernel-6.1-arm64'],
    [{ serverType: 'g5.xlarge' }, 'al2023-ami-kernel-6.1-x86_64'],
    [{ os: 'AL2' }, 'amzn2-ami-hvm-x86_64-gp2'],
    [{ os: 'al2', kernel: 5.1, serverType: 'c6gn.large' }, 'amzn2-ami-kernel-5.10-hvm-arm64-gp2'],
    [{ ami: 'ami-0123456789abcdef0' }, 'ami-0123456789abcdef0'],
  ])('%j boots %s', (context, image) => {
    expect(shape(context).hosts[0].image.split('/').at(-1)).toBe(image);
  });

  const [A, B] = ['ami-0000000a', 'ami-0000000b'];
  it.each([
    [
      { serverType: 'c5n.xlarge, C8G.xlarge', copies: 2 },
      [
        'c5n.xlarge 6.1-x86_64',
        'c8g.xlarge 6.1-arm64',
        'c5n.xlarge 6.1-x86_64',
        'c8g.xlarge 6.1-arm64',
        'c5n.4xlarge 6.1-x86_64',
      ],
    ],
    [
      { kernel: [6.12, 6.1] },
      ['c5n.xlarge kernel 6.12 6.12-x86_64', 'c5n.xlarge kernel 6.1 6.1-x86_64', 'c5n.4xlarge 6.12-x86_64'],
    ],
    [{ ami: `${A},${B}` }, [`c5n.xlarge ${A} ${A}`, `c5n.xlarge ${B} ${B}`, `c5n.4xlarge ${A}`]],
    [
      { serverType: ['c8g.xlarge', 'c5n.xlarge'], ami: [A, B] },
      [`c8g.xlarge ${A}`, `c5n.xlarge ${B}`, `c5n.4xlarge ${B}`],
    ],
  ])('%j gives a server of each, with the image that it can boot', (context, hosts) => {
    const described = shape(context).hosts.map(
      ({ machine, image }) => `${machine} ${image.split('kernel-').at(-1)}`,
    );
    expect(described).toEqual(hosts);
  });

  it('prices the hosts, or says that it cannot', () => {
    const contexts = [
      {},
      { clients: '2' },
      { serverType: 'c8g.xlarge', copies: 2 },
      { clientType: 'g5.xlarge' },
    ];
    expect(contexts.map((context) => shape(context).pricePerHour)).toEqual([1.08, 1.944, 1.183, null]);
  });

  it("lets the CDK's and other tools' keys pass", () => {
    expect(
      readContext({ '@aws-cdk/core:flag': true, 'aws:cdk:version-reporting': true, team: 'web' }),
    ).toEqual({});
  });

  it.each([
    [{ servertype: 'c5n.large' }, 'Did you mean "serverType"?'],
    [{ 'server-type': 'c5n.large' }, 'Did you mean "serverType"?'],
    [{ client: 2 }, 'Did you mean "clients"?'],
    [{ Stage: 5 }, 'Did you mean "stage"?'],
    [{ qdisc: 'on' }, '--parameters Qdisc=VALUE'],
    [{ region: 'us-east-2' }, 'Set AWS_REGION'],
    [{ serverType: 'c5n.xlarg' }, 'c5n comes in large, xlarge'],
    [{ serverType: 'm7i.xlrge' }, 'Did you mean "xlarge"?'],
    [{ serverType: 'c5n' }, 'FAMILY.SIZE'],
    [{ clientType: 't3.micro' }, 'set placement=none'],
    [{ clients: 0 }, 'clients is 0. Use a whole number from 1 to 16'],
    [{ clients: 'two' }, 'clients is "two"'],
    [{ clients: null }, 'clients is null'],
    [{ interfaces: 5 }, 'from 1 to 4 on a c5n.xlarge'],
    [{ serverCores: 3 }, 'from 1 to 2 on a c5n.xlarge'],
    [{ serverType: 'c6gn.xlarge', threadsPerCore: 2 }, 'from 1 to 1'],
    [{ serverType: 'c5n.metal', serverCores: 2 }, 'takes no CPU options'],
    [{ serverType: 'c5n.large,C5N.large' }, 'set copies'],
    [{ serverType: ',' }, 'Give it a value'],
    [{ clientType: 'c5n.large,c8g.large' }, 'FAMILY.SIZE'],
    [{ kernel: '6.1,6.12', copies: 9 }, 'make 18 servers; the limit is 16'],
    [{ serverType: 'c5n.large,c8g.large', ami: A }, 'one image for each type'],
    [{ os: 'ubuntu' }, 'Use al2023 or al2'],
    [{ kernel: '4.14' }, 'Use 6.1 or 6.12 or 6.18'],
    [{ ami: 'ami-0123456789abcdef0', kernel: '6.1' }, 'Drop one'],
    [{ ami: 'ami-0123456789abcdef0', serverType: 'c6gn.xlarge' }, 'both x86 and Graviton'],
    [{ zone: 'us-east-2' }, "Use a zone's name"],
    [{ vpcId: 'vpc-0123456789abcdef0' }, 'needs both vpcId and subnetId'],
    [{ vpcId: 'default', subnetId: 'subnet-01234567' }, 'vpcId is "default"'],
    [{ ttl: 90 }, 'with its unit'],
    [{ sshCidr: '0.0.0.0/0', keyName: 'k' }, 'to the world'],
    [{ sshCidr: '203.0.113.7/32' }, 'Set keyName'],
    [{ name: 'my lab' }, 'name is "my lab"'],
    [{ pins: 'twrk=main' }, 'does not pin twrk'],
  ])('%j is refused: %s', (context, fix) => {
    expect(() => shape(context)).toThrow(fix);
    expect(() => shape(context)).toThrow(expect.objectContaining({ name: 'UsageError' }));
  });

  it('are repeated as a shell reads them', () => {
    expect(contextFlags({ clients: 2, keyName: "Ann's $key" })).toEqual([
      '-c clients=2',
      `-c 'keyName=Ann'\\''s $key'`,
    ]);
  });
});

describe('-c on a tunelab command', () => {
  const wanted = (name, ...context) =>
    wantedContext({ name, flags: { context } }, { clients: 2, zone: 'use2-az2' });

  it('adds to what the lab remembers, and forgets a key that has no value', () => {
    expect(wanted('blue', 'ttl=3h', 'zone=')).toEqual({ name: 'blue', clients: 2, ttl: '3h' });
  });

  it.each([
    ['name=blue', 'write --name blue'],
    ['clients', 'Write -c KEY=VALUE'],
    ['colour=red', 'There are name, serverType'],
  ])('refuses %s', (word, fix) => expect(() => wanted('tunelab', word)).toThrow(fix));
});

describe('stack parameters', () => {
  const join = ({ Stage, Tweaks, ...rest }) =>
    joinTuning({
      base: Stage,
      switches: Object.fromEntries(SWITCHED_STAGES.map(({ name }) => [name, rest[parameterName(name)]])),
      tweaks: Tweaks,
    });

  it.each([
    [{ Stage: '5', Qdisc: 'on', Mitigations: 'off', Tweaks: 'none' }, '5,-mitigations,+qdisc'],
    [{ Stage: '9', Tweaks: ' -Busy-Poll, +rps=7' }, '9,-busy-poll,+rps=7'],
    [
      { Stage: '9', Tweaks: 'offload:gro=off,+net.ipv4.tcp_fastopen=3' },
      '9,+offload:gro=off,+net.ipv4.tcp_fastopen=3',
    ],
    [{ Stage: '9', Tweaks: '' }, '9'],
    [{ Stage: '9', Qdisc: 'on', Tweaks: 'stock,+reno' }, 'stock,+reno'],
  ])('%j is the tuning %s', (parameters, tuning) => expect(join(parameters).name).toBe(tuning));

  it('refuse a tuning that is too long for CloudFormation', () => {
    const long = Array.from({ length: 300 }, (_, n) => `+net.core.key${n}=1`);
    expect(() => parametersFor(['stock', ...long].join())).toThrow('a stack parameter holds 4096');
  });

  it('carry a value that a shell or CloudFormation would read, as text', () => {
    expect(parametersFor('9,+net.core.key=a $(id) {{resolve:ssm:x}}').Tweaks).toMatch(/^[\w.:%=+]+$/);
  });

  const SETTINGS = ['net.ipv4.tcp_rmem=4096 8192 16384', 'cmdline:isolcpus=1,3', 'offload:gro=off'];
  it('can say any tuning', () => {
    const names = TWEAKS.filter(({ takes }) => !takes).map(({ name }) => name);
    const change = fc
      .tuple(fc.constantFrom('+', '-'), fc.constantFrom(...names, 'qdisc', ...SETTINGS))
      .map((pair) => pair.join(''));
    const tunings = fc.tuple(
      fc.constantFrom('0', 'locality', 'stock', 'million:2'),
      fc.array(change, { maxLength: 3 }),
    );
    const roundTrips = (words) => {
      const text = words.flat().join();
      expect(join(parametersFor(text))).toEqual(parseTuning(text));
    };
    fc.assert(fc.property(tunings, roundTrips), { seed: 1, numRuns: 50 });
  });
});

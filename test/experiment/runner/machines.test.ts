import { analyse } from '../../../lib/experiment';
import { checkSameHosts } from '../../../lib/experiment/runner/experiment';
import { compareDesign } from '../../../lib/experiment/types/compare/design';
import { ladderDesign, onEveryMachine } from '../../../lib/experiment/types/ladder/design';
import { EXTREME } from '../../../lib/tuning';
import { CONDITIONS, fleetOf, methodWith, simulate, simulatedLab } from '../../rigs/simulated-lab';

const PRICES = { intel: 0.2, arm: 0.1 };
const MACHINES = Object.keys(PRICES).map((machine) => ({ ...CONDITIONS, machine }));
const DESIGN = compareDesign(
  MACHINES.map((machine) => ({ ...machine, tuning: '9' })),
  methodWith(),
);
const labOf = (copies, more = {}) =>
  simulatedLab({
    identity: fleetOf(PRICES, copies),
    capacityFactor: ({ machine }) => (machine === 'arm' ? 1.5 : 1),
    ...more,
  });
const losing = (...hosts) => ({
  onTrial({ host }, number) {
    if (number > 4 && hosts.includes(host)) throw new Error('No route.');
  },
});

test('the copies of a machine take the rounds in turn, and the answer is in money too', async () => {
  const results = await simulate(DESIGN, labOf(3, { noise: 0 }));
  const hostsOf = (id) => results.trials.flatMap(({ arm, host }) => (arm === id ? host : [])).join();
  expect(hostsOf('B')).toBe('server-4,server-5,server-6,server-4,server-5,server-6');
  const { answer, comparisons } = analyse(results);
  expect(comparisons).toMatchObject([{ label: 'arm against intel', pairs: 3 }]);
  expect(answer).toContain(
    'arm serves 1,500,000 req/s for $1 an hour, or a million requests for $0.00019. intel serves 500,000',
  );
});

test('with one copy, the result says that it is about these instances', async () => {
  const { cautions, comparisons } = analyse(await simulate(DESIGN, labOf(1)));
  expect(comparisons[0].pairs).toBe(6);
  expect(cautions).toEqual([expect.stringContaining('about these instances (1 of intel and 1 of arm)')]);
});

test('the differences between machines include where the CPU time goes', async () => {
  const onTrial = ({ machine }) => ({
    counters: { server: { cpus: [{ user: 0.2, system: machine === 'arm' ? 0.2 : 0.5, interrupt: 0.1 }] } },
    cpuUsPerRequest: { server: machine === 'arm' ? 10 : 16 },
  });
  const { machineDifferences } = analyse(await simulate(DESIGN, labOf(1, { onTrial })));
  expect(machineDifferences.slice(-3)).toEqual([
    { fact: 'CPU per request in user space, at 9', values: { intel: '4 µs', arm: '4 µs' } },
    { fact: 'CPU per request in the kernel, at 9', values: { intel: '10 µs', arm: '4 µs' } },
    { fact: 'CPU per request in interrupts, at 9', values: { intel: '2 µs', arm: '2 µs' } },
  ]);
});

test('a host that fails is named, and its copies take its rounds', async () => {
  const lab = { ...labOf(3, losing('server-4')), restore: () => Promise.reject(new Error('No route.')) };
  const { cautions, arms, valid } = analyse(await simulate(DESIGN, lab));
  expect([valid, arms[1].points.length]).toEqual([true, 6]);
  expect(cautions[0]).toBe('The host server-4 failed, and the experiment went on without it: No route.');
});

test('when no host is left, the experiment stops', async () => {
  await expect(simulate(DESIGN, labOf(1, losing('server', 'server-2')))).rejects.toThrow('No route.');
});

test('a ladder climbs on each machine, and compares their top stages', async () => {
  const ladders = MACHINES.map((machine) => ladderDesign(EXTREME, machine, methodWith(), { stages: [0, 5] }));
  const { comparisons } = analyse(
    await simulate(onEveryMachine(ladders), labOf(3, { gains: { xps: 1.2 }, hostNoise: 0.03 })),
  );
  expect(comparisons).toMatchObject([
    { from: 'intel/0', to: 'intel/5', ratio: expect.closeTo(1.2, 1), pairs: 3, verdict: 'better' },
    { from: 'arm/0', to: 'arm/5', ratio: expect.closeTo(1.2, 1), pairs: 3, verdict: 'better' },
    { from: 'intel/5', to: 'arm/5', verdict: 'better' },
  ]);
});

test('it resumes on the servers that are left, but not on a new one', () => {
  const labWith = (...names) => ({
    lab: { kind: 'aws', servers: names.map((name) => ({ name })) },
    hosts: Object.fromEntries([...names, 'client'].map((name) => [name, {}])),
  });
  expect(() => checkSameHosts(labWith('server', 'server-2'), labWith('server-2'))).not.toThrow();
  expect(() => checkSameHosts(labWith('server'), labWith('server', 'server-2'))).toThrow('not the hosts');
});

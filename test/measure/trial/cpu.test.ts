import { ownLoad, wholeHostLoad } from '../../../lib/measure/trial/cpu-load';
import { demandsBetween, hostRates, timesInterruptsApart } from '../../../lib/measure/trial/cpu-time';
import { cpuUse } from './evidence';

const processLine = (ticks) => `process server 7 S 1 7 7 0 -1 0 0 0 0 0 ${ticks} 0 0 0 20 0 1\n`;
const threadLine = (id, ran, waited = 0) => `thread server ${id} ${ran * 1e9} ${waited * 1e9} 5\n`;
const demand = (before, after) => demandsBetween(before, after, 2).get('server');

test('threads are timed exactly, new ones included', () => {
  const after = processLine(223) + threadLine(7, 2) + threadLine(8, 0.25);
  expect(demand(processLine(100) + threadLine(7, 1), after)).toEqual({ cpus: 0.625, busiestThread: 0.5 });
});

test('the time of threads that have ended is not lost', () => {
  const before = processLine(100) + threadLine(7, 0) + threadLine(8, 1);
  expect(demand(before, processLine(250) + threadLine(7, 0)).cpus).toBe(0.75);
});

test('a thread that a neighbour holds up is saturated, and one that seldom runs is not', () => {
  const before = processLine(0) + threadLine(7, 0);
  expect(demand(before, processLine(100) + threadLine(7, 1, 1))).toEqual({ cpus: 0.5, busiestThread: 1 });
  expect(demand(before, processLine(2) + threadLine(7, 0.02, 1.9)).busiestThread).toBe(0.04);
});

test("a host's rates cover only the arm's own turns", () => {
  const at = (seconds, user, idle, switches) =>
    `at ${seconds}\ncpu0 ${user} 0 0 ${idle} 0 0 0 0\nctxt ${switches}\n`;
  const turns = at(0, 0, 0, 0) + at(1, 50, 50, 10) + at(5, 450, 50, 900) + at(6, 500, 100, 910);
  expect(hostRates(turns, [0])).toMatchObject({
    cpus: [{ busy: 0.5, user: 0.5 }],
    contextSwitchesPerSecond: 10,
  });
  expect([turns, 'at 0\ncpu0 1 0 1 1 0 3 1 0\n'].map(timesInterruptsApart)).toEqual([false, true]);
});

test("a neighbour's work counts only on a host that is all the lab's", () => {
  const demands = new Map([
    ['server', { cpus: 0.25, busiestThread: 0.25 }],
    ['service:redis', { cpus: 0.125, busiestThread: 0.125 }],
  ]);
  const readings = { demands, group: 'server', cpus: [{ ...cpuUse(0, 1), interrupt: 0.25 }] };
  const services = { redis: 0.125 };
  expect(ownLoad(readings, false)).toEqual({ cpus: 0.25, saturation: 0.375, services, others: 0.625 });
  expect(ownLoad(readings, true)).toEqual({ cpus: 0.5, saturation: 0.625, services, others: 0.375 });
  expect(wholeHostLoad(readings)).toEqual({ cpus: 0.875, saturation: 1, services });
});

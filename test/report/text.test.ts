import { analyse } from '../../lib/experiment';
import { renderCsv, renderMarkdown, renderTerminal } from '../../lib/report';
import { renderRoutesCsv } from '../../lib/report/csv';
import { change, duration, interval } from '../../lib/report/format';
import { terminal } from '../../lib/report/terminal/device';
import { scratchFolders } from '../rigs/command';
import { DESIGNS, simulate, withLabel, withRoutes } from './simulated';

const scratch = scratchFolders();
const cellsOf = (text, start) =>
  text
    .split('\n')
    .find((line) => line.startsWith(start))
    .split(/ {2,}/);

const verbose = (analysis) => renderTerminal(analysis, undefined, { verbose: true });

afterEach(() => (terminal.columns = Infinity));

describe("a ladder's table", () => {
  let analysis;
  beforeAll(async () => (analysis = analyse(await simulate(DESIGNS.ladder, scratch()))));

  test('has the measured figures, and the published ones marked as from elsewhere', () => {
    const text = renderTerminal(analysis);
    expect(text).toMatch(/measured locally ─+ +published\*/);
    expect(text).toContain("* Another machine's throughput");
    expect(cellsOf(text, '4 iptables')).toEqual([
      '4 iptables',
      expect.stringMatching(/^14[23],\d{3}$/),
      expect.stringMatching(/^(6\.9|7\.0)\d µs$/),
      expect.stringMatching(/^\+4[23]\.\d%$/),
      expect.stringMatching(/^\+\d+% to \+\d+%$/),
      'better',
      expect.stringMatching(/^10\.\d ms$/),
      '+21.8%',
    ]);
  });

  test('gives no gain to a stage that changed nothing', () => {
    expect(cellsOf(renderTerminal(analysis), '2 mitigations').join()).toMatch(/^[^%]*not in this lab/);
    expect(verbose(analysis)).toContain('5 unsupported');
  });

  test.each([50, 80, 100])('fits %i columns under --verbose, and loses no measurement', (columns) => {
    terminal.columns = columns;
    const text = verbose(analysis);
    expect(text.split('\n').filter((line) => line.length > columns)).toEqual([]);
    for (const title of ['req/s', 'CPU/req', 'Gain', 'p50', 'p99', 'Limiter', 'Tweaks', '+21.8%']) {
      expect(text).toContain(title);
    }
  });

  test('keeps the published columns apart in Markdown', () => {
    expect(renderMarkdown(analysis)).toContain('| req/s (published\\*) | Gain (published\\*) |');
  });
});

test.each(Object.keys(DESIGNS))('%s starts with its answer, and fits one screen in a pipe', async (kind) => {
  const finding = (check) => ({
    check,
    symptom: `Seen: ${check}.`,
    cause: 'Why. '.repeat(20),
    advice: 'Fix.',
  });
  const alter = ({ result }, _, number) =>
    (result.warnings = ['always', 'twice', 'often', ...(number === 1 ? ['once'] : [])].map(finding));
  const analysis = analyse(await simulate({ ...DESIGNS[kind], profile: false }, scratch(), { alter }));
  const text = renderTerminal(analysis);
  const lines = text.split('\n');
  expect(text.replaceAll('\n', ' ').startsWith(analysis.answer)).toBe(true);
  expect(lines.length).toBeLessThanOrEqual(40);
  expect(lines.filter((line) => line.length > 100)).toEqual([]);
  expect(text.match(/Seen:\s\w+/g)).toEqual(['Seen: always', 'Seen: twice']);
  expect(verbose(analysis)).toMatch(/Seen:\sonce/);
});

test.each([
  ['cpu', 'Server CPU/req', /^(9\.9\d|10\.0) µs$/],
  ['total-cpu', 'Total CPU/req', /^13\.0 µs$/],
])('the table shows the CPU time that a verdict on %s is about', async (metric, title, figure) => {
  const design = { ...DESIGNS.compare, metric, profile: false };
  const text = renderTerminal(analyse(await simulate(design, scratch(), { lab: { sharedKernel: true } })));
  expect(cellsOf(text, '0 ')[cellsOf(text, 'Tuning').indexOf(title)]).toMatch(figure);
});

test('CPU saved is shown as a gain, so that it reads like the published one', async () => {
  const design = { ...DESIGNS.ladder, metric: 'cpu', profile: false };
  const text = renderTerminal(analyse(await simulate(design, scratch())));
  expect(cellsOf(text, '4 iptables')[3]).toMatch(/^\+4[23]\./);
  expect(text).toContain("Gain: in requests per second of the server's CPU");
});

test('a tweak that could not be turned off is named, where the other arm has it on', async () => {
  const alter = ({ result }) => {
    for (const tweak of result.tweaks)
      if (tweak.choice === 'off' && /^(reno|no-pti)$/.test(tweak.name)) tweak.state = 'unsupported';
  };
  const analysis = analyse(await simulate({ ...DESIGNS.compare, profile: false }, scratch(), { alter }));
  expect(renderTerminal(analysis)).toContain('Not applied on this lab: -reno, no-spectre-v1,');
  expect(verbose(analysis)).not.toContain('-no-pti');
});

describe('a gate on a mix of requests', () => {
  const commits = {
    base: { id: 'a'.repeat(40), subject: 'Before' },
    head: { id: 'b'.repeat(40), subject: 'Add *audit*', modified: true },
  };
  const watch = { margins: { p50: 0.1 }, limits: [] };
  const design = { ...DESIGNS.compare, profile: false, gate: true, watch, commits };
  let results;
  beforeAll(async () => (results = await simulate(design, scratch(), { alter: withRoutes })));

  test('puts the slow route first, and marks its rough percentile', () => {
    const text = renderTerminal(analyse(results));
    const [before, after, ...others] = text.match(/^\w+ \/orders .*/gm).map((line) => line.split(/ {2,}/));
    expect(before.slice(0, 4)).toEqual(['POST /orders', '0', '100', '0']);
    expect(after.slice(-2)).toEqual([
      expect.stringMatching(/^~31\d ms$/),
      expect.stringMatching(/^worse: p50 \+[12],\d{3}%$/),
    ]);
    expect(others.join()).not.toMatch(/~|worse:/);
    expect(text).toMatch(/of which postgres[^]* 250 µs/);
  });

  test("does not make a service part of the client's CPU time", async () => {
    const own = await simulate({ ...design, metric: 'client-cpu' }, scratch(), { alter: withRoutes });
    const text = renderTerminal(analyse(own));
    expect(text).toContain('postgres CPU/req');
    expect(text).not.toContain('of which');
  });

  test('opens its summary with the outcome, and names the two commits', () => {
    const text = renderMarkdown(analyse(results));
    expect(text).toMatch(/^# Failed: 9 against 0\n/);
    expect(text).toContain(
      '- Base: aaaaaaaaaaaa Before\n- Head: bbbbbbbbbbbb Add \\*audit\\*, with uncommitted changes',
    );
  });

  test('has a CSV row for each route of each trial, and a column for each service', () => {
    const rows = renderRoutesCsv(results).trim().split('\r\n');
    expect(rows).toHaveLength(1 + 2 * results.trials.length);
    expect(rows[2]).toMatch(/^1,[09],1,true,POST \/orders,200,100,0,\d/);
    expect(renderCsv(results)).toMatch(/,service_postgres_cpu_us,round_kind,.*\r\n.*,250,short,/);
  });
});

test('machines are compared in money too, and the report says how they differ', async () => {
  const servers = [
    { name: 'server', machine: 'c5n.xlarge', pricePerHour: 0.2 },
    { name: 'server-2', machine: 'c8g.xlarge', pricePerHour: 0.1 },
  ];
  const arms = DESIGNS.compare.arms.map((arm, index) => ({
    ...arm,
    label: servers[index].machine,
    spec: { ...arm.spec, tuning: '0', machine: servers[index].machine },
  }));
  const analysis = {
    ...analyse(await simulate({ ...DESIGNS.compare, profile: false, arms }, scratch(), { lab: { servers } })),
    machineDifferences: [{ fact: 'kernel', values: { 'c5n.xlarge': '6.1', 'c8g.xlarge': '6.12' } }],
  };
  const perDollar = (machine) => Number(cellsOf(renderTerminal(analysis), machine)[2].replaceAll(',', ''));
  expect(perDollar('c8g.xlarge  ') / perDollar('c5n.xlarge  ')).toBeCloseTo(2, 1);
  expect(renderMarkdown(analysis)).toContain('| kernel | 6.1 | 6.12 |');
});

test('emulated figures are never called measured', async () => {
  const analysis = analyse(
    await simulate(DESIGNS.compare, scratch(), { lab: { kind: 'vm', emulated: true } }),
  );
  for (const text of [renderTerminal(analysis), renderMarkdown(analysis)]) {
    expect(text).toContain('say nothing of speed');
    expect(text).not.toMatch(/measured (locally|in|on)/i);
  }
});

test('an invalid trial is named with its cause, and has a row in the CSV', async () => {
  const problems = [
    { check: 'errors', symptom: 'Requests failed.', cause: 'A crash.', advice: 'See the log.' },
  ];
  const alter = ({ result }, _, number) => number === 2 && Object.assign(result, { valid: false, problems });
  const results = await simulate(DESIGNS.run, scratch(), { alter });
  expect(renderTerminal(analyse(results))).toContain(
    '1 invalid trial (#2, of 9): Requests failed. A crash. See the log.',
  );

  const [names, ...rows] = renderCsv(results)
    .trim()
    .split('\r\n')
    .map((line) => line.split(','));
  expect(rows.map((row) => row[names.indexOf('valid')])).toEqual(['true', 'false', 'true', 'true']);
  expect(rows[0][names.indexOf('client_retransmits')]).toBe('2');
});

test('a label stays text in a terminal, in Markdown and in a spreadsheet', async () => {
  const results = await simulate(withLabel(DESIGNS.run, '=1,"<b>"|\x1b[2J'), scratch());
  expect(renderTerminal(analyse(results))).not.toContain('\x1b');
  expect(renderMarkdown(analyse(results))).toContain('| =1,"\\<b\\>"\\| \\[2J |');
  expect(renderCsv(results)).toContain(`,"'=1,""<b>""|`);
});

test('a name with an @ notifies nobody in a pull request', async () => {
  const results = await simulate(withLabel(DESIGNS.run, '@nestjs/some_core a@b'), scratch());
  expect(renderMarkdown(analyse(results))).toContain('| `@nestjs/some_core` a@b |');
});

test('figures round without a sign on zero or a fourth digit', () => {
  expect([0.9999, 1.25, 0.5, null].map(change)).toEqual(['0.0%', '+25.0%', '-50.0%', '-']);
  expect([999.4, 999.6, 1.5e6, NaN].map(duration)).toEqual(['999 µs', '1.00 ms', '1.50 s', '-']);
  expect(interval(0.985, 1.42)).toBe('-1.5% to +42%');
});

test('an interval that says nothing is not printed, and one that says something keeps that end', () => {
  expect(interval(0.005, 174.4)).toBe('too wide');
  expect(interval(4, 90)).toBe('+300% or more');
  expect(interval(0.01, 0.5)).toBe('-50% or less');
});

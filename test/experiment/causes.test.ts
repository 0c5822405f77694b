import { analyse } from '../../lib/experiment';
import { renderMarkdown, renderTerminal } from '../../lib/report';
import { normalSource, overSeeds, shareOf, simulate, simulatedLab } from '../rigs/simulated-lab';
import { BASE, serviceWith, versionsDesign } from '../rigs/simulated-service';

const run = (change, seed = 1, method = {}, lab = {}) =>
  simulate(
    versionsDesign(method),
    simulatedLab({ seed, turns: true, onTrial: serviceWith(change, normalSource(-seed)), ...lab }),
  );
const causesOf = async (change, seed = 1) => analyse(await run(change, seed)).causes;
const firstOf = (causes, wanted) => causes.find(({ kind }) => kind === wanted);
const slower = { functions: { ...BASE.functions, step7: 38 } };
const nPlusOne = {
  statements: { ...BASE.statements, 'SELECT b': 1 },
  routes: { ...BASE.routes, history: 800 },
};

test('one function of twenty is named first, with an interval that holds its growth', async () => {
  const firsts = await overSeeds(20, async (seed) => (await causesOf(slower, seed))[0]);
  expect(shareOf(firsts, (cause) => cause?.name === 'step7')).toBeGreaterThanOrEqual(0.9);
  expect(shareOf(firsts, (cause) => cause?.low < 18 && cause.high > 18)).toBeGreaterThanOrEqual(0.85);
});

test('twins are given no cause, and are not profiled', async () => {
  const results = await overSeeds(20, (seed) => run({}, seed));
  expect(shareOf(results, (each) => analyse(each).causes.length > 0)).toBeLessThanOrEqual(0.05);
  expect(shareOf(results, ({ trials }) => trials.some(({ scored }) => !scored))).toBeLessThanOrEqual(0.1);
});

test('a loss that is spread over all functions and routes names none of them', async () => {
  const grown = (figures) =>
    Object.fromEntries(Object.entries<number>(figures).map(([name, us]) => [name, 1.2 * us]));
  const causes = await causesOf({ functions: grown(BASE.functions), routes: grown(BASE.routes) });
  expect(causes.map(({ kind, name }) => `${kind} ${name}`)).toEqual(['process server']);
});

test('a lab that fails while it profiles leaves the verdict standing', async () => {
  const service = serviceWith(slower, normalSource(1));
  const onTrial = (spec) => {
    if (spec.profile) throw new Error('The disk is full.');
    return service(spec);
  };
  const onActivity = jest.fn();
  const results = await simulate(versionsDesign(), simulatedLab({ turns: true, onTrial }), { onActivity });
  expect([results.finished, analyse(results).comparisons[0].verdict]).toEqual([true, 'worse']);
  expect(onActivity).toHaveBeenCalledWith({ type: 'not-profiled', reason: 'The disk is full.' });
});

test('a gate that ends before the loss in CPU time is clear still names the function', async () => {
  const service = serviceWith(slower, normalSource(1));
  const luck = [1.03, 0.97, 1.02].values();
  const onTrial = (spec) => {
    const result = service(spec);
    if (spec.profile || spec.server === 'base.yaml') return result;
    const { cpuUsPerRequest: cpu } = result;
    return { ...result, cpuUsPerRequest: { ...cpu, server: cpu.server * luck.next().value } };
  };
  const design = versionsDesign({ gate: true, rounds: 3 });
  const { gate, causes } = analyse(await simulate(design, simulatedLab({ turns: true, onTrial })));
  expect([gate.outcome, causes[0]?.name]).toEqual(['undecided', 'step7']);
});

test('a gain names the function that shrank', async () => {
  const [cause] = await causesOf({ functions: { ...BASE.functions, step3: 1, step4: 12 } });
  expect(cause).toMatchObject({ kind: 'function', name: 'step3' });
  expect(cause.high).toBeLessThan(0);
});

test('a renamed function and a reworded statement are not blamed for a loss elsewhere', async () => {
  const { step0, ...others } = slower.functions;
  const causes = await causesOf({
    functions: { ...others, renamed: step0 },
    statements: { 'SELECT c': 1, 'SELECT b': 0.2 },
  });
  expect(causes.map(({ name }) => name)).toEqual(['step7', 'server']);
});

test('an N+1 is named by its statement, its route and its database', async () => {
  const causes = await causesOf(nPlusOne);
  expect(causes.map(({ name }) => name)).toEqual(['SELECT b', 'history', 'postgres']);
  expect(causes[0]).toMatchObject({
    unit: 'calls',
    before: expect.closeTo(0.2, 1),
    after: expect.closeTo(1, 1),
  });
});

test('tripled memory is named by its process, though the speed is the same', async () => {
  const causes = await causesOf({ memory: 15e7 });
  expect(causes).toEqual([firstOf(causes, 'memory')]);
  expect(causes[0]).toMatchObject({ name: 'server', share: expect.closeTo(1, 2) });
});

test('--no-profile leaves the other causes', async () => {
  const results = await run(nPlusOne, 1, { profilesDifferences: false });
  expect(results.trials.every(({ scored }) => scored)).toBe(true);
  expect(analyse(results).causes).toHaveLength(3);
});

test('a summary has the verdict and the causes, as text, before it folds the rest away', async () => {
  const name = 'SELECT `a` </details> @all\x1b[2J';
  const analysis = analyse(
    await run({ ...nPlusOne, statements: { ...BASE.statements, [name]: 1 } }, 1, { gate: true }),
  );
  const [shown, folded] = renderMarkdown(analysis).split('\n<details>');
  expect(shown.split('\n').filter(Boolean)).toEqual([
    '# Failed: change.yaml against base.yaml',
    expect.stringMatching(/^\*\*The gate failed/),
    expect.stringMatching(
      /^- Statement `SELECT 'a' <\/details> @all \[2J`: from 0 to [\d.]+ calls a request \(95% interval \+/,
    ),
    expect.stringMatching(/^- Route `history`: from [45]\d\d µs to [78]\d\d µs/),
    expect.stringMatching(/^- Process `postgres`/),
  ]);
  expect(folded.match(/(?<!\\)<\/details>/g)).toHaveLength(1);
  expect(renderTerminal(analysis)).not.toContain('\x1b');
});

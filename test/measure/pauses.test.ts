import { pausedSteps } from '../../lib/measure/pauses';

test.each([
  ['a dip that holds requests up is a pause', 5000, 300_000, true],
  ['a dip in which all connections wait for a slow route is none', 500_000, 505_000, false],
  ['a pause shows beside a slow route', 500_000, 800_000, true],
])('%s', (_, usualUs, heldUs, isPaused) => {
  const step = (answers, slowestUs) => ({ purpose: 'cost', seconds: 0.25, answers, slowestUs });
  const usual = Array(4).fill(step(30, usualUs));
  const paused = pausedSteps([...usual, step(5, usualUs), step(30, heldUs), ...usual]);
  expect(paused.flatMap((each, at) => (each ? at : []))).toEqual(isPaused ? [4] : []);
});

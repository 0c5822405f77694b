import { planSchedule } from '../../lib/measure/schedule';
import { GUESSED_PACE } from '../../lib/measure/trial/pace';

function scheduleOf(setting, pace = {}) {
  const shape = { connections: 16, warmupSeconds: 0.3, durationSeconds: 5 };
  const arm = { shape, pace: { ...GUESSED_PACE, crowd: 2, ...pace }, takesTurns: true };
  return planSchedule([arm, arm], { isSideBySide: true, autoDuration: true, focus: 'cost', ...setting });
}

test('a slow server takes one turn where the verdict is on its cost, and two where it is on its rate', () => {
  const slow = { slowestSeconds: 0.025 };
  expect([scheduleOf({}, slow).turns, scheduleOf({ focus: 'timed' }, slow).turns]).toEqual([1, 2]);
});

test('a horizon that only checks a cost has no long turn, unless that turn is the horizon', () => {
  const checking = { horizonSeconds: 30, watchesCostOnly: true };
  expect(scheduleOf({ horizonSeconds: 30 })).toMatchObject({ sideBySideSeconds: 30, turnSeconds: 3 });
  expect(scheduleOf(checking)).toMatchObject({ sideBySideSeconds: 30, leadInSeconds: 0 });
  expect(scheduleOf({ ...checking, isSideBySide: false }).turnSeconds).toBe(30);
});

test.each([
  [2, 4],
  [5, 5],
  [20, 3],
])('with a pause every %d s, the long turn lasts %d s', (everySeconds, seconds) => {
  expect(scheduleOf({ horizonSeconds: 30 }, { pauses: { everySeconds } }).turnSeconds).toBe(seconds);
});

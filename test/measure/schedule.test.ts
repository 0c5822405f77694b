import { planSchedule } from '../../lib/measure/schedule';
import { GUESSED_PACE } from '../../lib/measure/trial/pace';

function scheduleOf(setting, slowestSeconds = 0.003) {
  const shape = { connections: 16, warmupSeconds: 0.3, durationSeconds: 5 };
  const arm = { shape, pace: { ...GUESSED_PACE, crowd: 2, slowestSeconds }, takesTurns: true };
  return planSchedule([arm, arm], { isSideBySide: true, autoDuration: true, focus: 'cost', ...setting });
}

test('a slow server takes one turn where the verdict is on its cost, and two where it is on its rate', () => {
  expect([scheduleOf({}, 0.025).turns, scheduleOf({ focus: 'timed' }, 0.025).turns]).toEqual([1, 2]);
});

test('a horizon that only checks a cost has no long turn, unless that turn is the horizon', () => {
  const checking = { horizonSeconds: 30, watchesCostOnly: true };
  expect(scheduleOf({ horizonSeconds: 30 })).toMatchObject({ sideBySideSeconds: 30, turnSeconds: 3 });
  expect(scheduleOf(checking)).toMatchObject({ sideBySideSeconds: 30, leadInSeconds: 0 });
  expect(scheduleOf({ ...checking, isSideBySide: false }).turnSeconds).toBe(30);
});

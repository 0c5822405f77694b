import { hasManyKeys } from '../../lib/workload';

const choice = (count) => ({ kind: 'choice', values: Array(count).fill('a') });

test.each([
  ['fixed requests', undefined, false],
  ['a range of ids', { path: ['/items/', { kind: 'random', from: 1, to: 60_000 }] }, true],
  ['a few pages', { path: ['/?page=', { kind: 'random', from: 1, to: 10 }] }, false],
  ['a long list in a header', { headers: { 'x-user': [choice(500)] } }, true],
  ['a short list', { body: [choice(3)] }, false],
  ['an id from an answer', { body: [{ kind: 'field', request: 'list', field: 'id' }] }, true],
  ['values that never recur', { body: [{ kind: 'uuid' }, { kind: 'sequence' }] }, false],
])('whether there are many keys in %s', (_, varying, expected) => {
  expect(hasManyKeys([{ path: '/' }, { path: '/', varying }])).toBe(expected);
});

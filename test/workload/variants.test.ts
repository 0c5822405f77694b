import { variantsOf } from '../../lib/workload';

const PAGE = { kind: 'random', from: 1, to: 50 };
const LANGUAGE = { kind: 'choice', values: ['en', 'de'] };
const request = (varying, more) => ({
  ...{ name: 'list', method: 'GET', path: '/', headers: { 'x-shop': 'a' }, weight: 1 },
  ...{ varying, ...more },
});

test('one variable changes at a time, and the others keep their first values', () => {
  const varying = { path: ['/?page=', PAGE, '&size=', PAGE], headers: { 'accept-language': [LANGUAGE] } };
  const sent = variantsOf([request(varying)]).map(({ place, requests }) => [
    place,
    requests.map(({ path, headers }) => `${path} ${Object.values(headers).join()}`),
  ]);
  expect(sent).toEqual([
    ['path', ['/?page=1&size=1 a,en', '/?page=25&size=1 a,en', '/?page=50&size=1 a,en']],
    ['path', ['/?page=1&size=1 a,en', '/?page=1&size=25 a,en', '/?page=1&size=50 a,en']],
    ['accept-language header', ['/?page=1&size=1 a,en', '/?page=1&size=1 a,de']],
  ]);
});

test('a UUID never recurs', () => {
  const [{ requests }] = variantsOf([request({ path: ['/', PAGE], body: [{ kind: 'uuid' }] })]);
  expect(new Set(requests.map(({ body }) => body)).size).toBe(3);
});

test.each([
  ['a fixed request', request()],
  ['a single value', request({ path: ['/', { kind: 'random', from: 7, to: 7 }] })],
  ['a sequence, which must not repeat', request({ path: ['/', PAGE], body: [{ kind: 'sequence' }] })],
  ['a field of another answer', request({ path: ['/', PAGE, { kind: 'field' }] })],
  ['a request that is sent once', request({ path: ['/', PAGE] }, { weight: 0 })],
  ['an answer without a body', request({ path: ['/', PAGE] }, { method: 'HEAD' })],
])('there are none for %s', (_, own) => {
  expect(variantsOf([own])).toEqual([]);
});

test('of many routes, the commonest get them', () => {
  const routes = Array.from({ length: 30 }, (_, at) =>
    request({ path: ['/', PAGE] }, { name: `route ${at}`, weight: at + 1 }),
  );
  const named = variantsOf(routes).map(({ route }) => route);
  expect([named.length, named[0]]).toEqual([12, 'route 29']);
});

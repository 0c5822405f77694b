import { backlogsOf } from '../../lib/measure/backlog';

const counted = (rowsOf) =>
  `==> postgres <==\n${Object.entries(rowsOf)
    .map(([text, rows]) => `${JSON.stringify({ text, rows, calls: rows + 1, us: 1 })}\n`)
    .join('')}`;
const INSERT = 'INSERT INTO "public"."Jobs"("payload") VALUES ($1)';

test.each([
  'DELETE FROM jobs WHERE id IN (SELECT id FROM jobs LIMIT $1 FOR UPDATE SKIP LOCKED)',
  '/* worker */ update ONLY public.jobs set done = $1 where id = $2',
  'WITH next AS (SELECT id FROM jobs FOR UPDATE SKIP LOCKED) UPDATE jobs j SET state = $1 FROM next',
])('%j works a queue off', (worker) => {
  const [before, after, later] = [
    [1000, 0],
    [1900, 200],
    [1900, 250],
  ].map(([inserted, handled]) => counted({ [INSERT]: inserted, [worker]: handled }));
  expect(backlogsOf(before, after, later)).toEqual([{ table: 'jobs', rows: 650, isWorkedOn: true }]);
  expect(backlogsOf(before, after, after)).toEqual([{ table: 'jobs', rows: 700, isWorkedOn: false }]);
});

test('a job that is claimed and then deleted counts once', () => {
  const at = (rows) => counted({ [INSERT]: 900, 'UPDATE jobs SET a = $1': rows, 'DELETE FROM jobs': rows });
  expect(backlogsOf('', at(500), at(600))).toEqual([{ table: 'jobs', rows: 300, isWorkedOn: true }]);
  expect(backlogsOf('', at(500), at(900))).toEqual([]);
});

test.each([
  'SELECT id FROM jobs FOR UPDATE',
  'WITH done AS (DELETE FROM jobs RETURNING id) SELECT count(*) FROM done',
])('the rows of %j are not those of a worker', (text) => {
  const at = (rows) => counted({ [INSERT]: 900, [text]: rows });
  expect(backlogsOf('', at(10), at(20))).toEqual([{ table: 'jobs', rows: 900, isWorkedOn: false }]);
});

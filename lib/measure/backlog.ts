// Tables that may be queues: a request inserts a row, and a worker updates or deletes it.
import { sum } from '../common/sum';
import { countsBetween } from './statements';
import type { Backlog } from './trial';

const INNERMOST = /\([^()]*\)/;
const WRITE =
  /^(?:WITH .*?)??(?:(?<insert>INSERT INTO)|UPDATE|DELETE FROM) (?:ONLY )?(?:\S+\.)?"?(?<table>[^\s"]+)/i;

/** PostgreSQL counts only the rows of the outermost command. */
function outermost(statement: string): string {
  return INNERMOST.test(statement) ? outermost(statement.replace(INNERMOST, ' ')) : statement;
}

function writesBetween(first: string, last: string): { table: string; isInsert: boolean; rows: number }[] {
  return countsBetween(first, last).counts.flatMap(({ name, rows }) => {
    const { insert, table } = WRITE.exec(outermost(name))?.groups ?? {};
    return table && rows > 0 ? { table: table.toLowerCase(), isInsert: Boolean(insert), rows } : [];
  });
}

/** From the statements' counts before the load, after it, and a while later. */
export function backlogsOf(before: string, after: string, later: string): Backlog[] {
  const [all, idle] = [writesBetween(before, later), writesBetween(after, later)];
  return [...new Set(all.map(({ table }) => table))].flatMap((table) => {
    const rowsIn = (writes: typeof all, isInsert: boolean): number[] =>
      writes.filter((each) => each.table === table && each.isInsert === isInsert).map(({ rows }) => rows);
    const rows = sum(rowsIn(all, true)) - Math.max(0, ...rowsIn(all, false));
    return rows > 0 ? { table, rows, isWorkedOn: rowsIn(idle, false).length > 0 } : [];
  });
}

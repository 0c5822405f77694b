import { existsSync } from 'node:fs';

/** A name under results/ that is not taken. */
export function freshFolder(command: string): string {
  const stem = `results/${new Date().toISOString().slice(0, 19).replaceAll(':', '').replace('T', '-')}-${command}`;
  let dir = stem;
  for (let copy = 2; existsSync(dir); copy++) dir = `${stem}-${copy}`;
  return dir;
}

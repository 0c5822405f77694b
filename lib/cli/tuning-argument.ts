import { parseTuning, type Tuning } from '../tuning';
import { expandTuning } from '../tuning-file';
import { say } from './output';

const reported = new Set<string>();

/** A tuning from the command line, where `@FILE` stands for a file's settings. Says which lines it skips. */
export function readTuning(text: string): Tuning {
  const { tuning, lines } = expandTuning(text);
  for (const { file, line, problem } of lines) {
    if (!problem || problem.finding === 'overridden') continue;
    const message = `${file}:${line} is skipped. ${problem.message}`;
    if (!reported.has(message)) say(message);
    reported.add(message);
  }
  return parseTuning(tuning);
}

// Names come from files, hosts and journals, and must not move the cursor or retitle the window.
import { terminal } from './device';

/** What follows the escape character in the codes that `paint` writes. */
const OWN_STYLE = String.raw`\[(?:1|2|22|3[12369])m`;
const CONTROL_CODE = /(?!\t|\r?\n)\p{Cc}/gu;
const FOREIGN_CONTROL_CODE = new RegExp(String.raw`(?!\x1b${OWN_STYLE})${CONTROL_CODE.source}`, 'gu');

/** One line of plain text. */
export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, ' ');
}

/** For a whole message: keeps its lines, its tabs and our own colours. */
export function withoutControlCodes(text: string): string {
  return text.replace(terminal.colour ? FOREIGN_CONTROL_CODE : CONTROL_CODE, ' ');
}

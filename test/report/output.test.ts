import { commonFlags, printResult, say } from '../../lib/cli/output';
import { terminal } from '../../lib/report/terminal/device';
import { paint } from '../../lib/report/terminal/table';

const NAME = 'a\x1b]0;title\x07b\x1b[2Jc\x9b2Jd\re';

function written(stream, print) {
  const spy = jest.spyOn(stream, 'write').mockImplementation(() => true);
  print();
  const text = spy.mock.calls.map(([chunk]) => chunk).join('');
  spy.mockRestore();
  return text;
}

afterEach(() => (terminal.colour = commonFlags.json = false));

test('escape codes in a name reach neither stdout nor stderr, but our colours and lines do', () => {
  terminal.colour = true;
  const text = `${paint('red', 'Failed:')}\t${NAME}\r\nnext`;
  const expected = '\x1b[31mFailed:\x1b[39m\ta ]0;title b [2Jc 2Jd e\r\nnext\n';
  expect(written(process.stdout, () => printResult({}, () => text))).toBe(expected);
  expect(written(process.stderr, () => say(text))).toBe(expected);
});

test('JSON keeps a name whole, with its control codes escaped', () => {
  commonFlags.json = true;
  const text = written(process.stdout, () => printResult(NAME, () => ''));
  expect(text.trimEnd()).not.toMatch(/\p{Cc}/u);
  expect(JSON.parse(text)).toBe(NAME);
});

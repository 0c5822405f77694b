import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { costShares, parseFolded, readProfile } from '../../../lib/measure/profile';

const kernel = (symbol) => `ffffffff81c0ffee ${symbol} ([kernel.kallsyms])`;
const user = (symbol, object = '/usr/bin/server') => `    55d0c0ffee00 ${symbol} (${object})`;
const sample = (process, ...frames) => `${process} \n${frames.map((frame) => `\t${frame}\n`).join('')}\n`;
const read = (...samples) => readProfile({ 'perf.txt.gz': gzipSync(samples.join('')) });
const fold = (...samples) => String(read(...samples).folded);

describe("folding perf's text", () => {
  test('counts equal stacks, outermost frame first, and marks the kernel', () => {
    const send = sample('server', kernel('tcp_sendmsg'), user('send'), user('main'));
    expect(fold(send, sample('server', user('main')), send)).toBe(
      'server;main 1\nserver;main;send;tcp_sendmsg_[k] 2\n',
    );
  });

  test.each([
    ['a symbol with spaces and brackets', user('f<a (b)>::operator() const'), 'f<a (b)>::operator() const'],
    ['a path with spaces and brackets', user('work', '/opt/my app (old)/server'), 'work'],
    ['a deleted program', user('work', '/tmp/server (deleted)'), 'work'],
    ['a semicolon in a symbol', user('Ljava/Map;::get'), 'Ljava/Map:::get'],
    ["a compiler's clone", kernel('tcp_ack.constprop.0'), 'tcp_ack_[k]'],
    ["a clone's cold part", user('parse.part.0.cold'), 'parse'],
    ['a Python function', user('py::render:/srv/shop/app/views.py'), 'py::render:app/views.py'],
    ['a versioned symbol', user('send@@GLIBC_2.2.5'), 'send'],
    ['a module', 'ffffffffc01ffee0 ena_io_poll (/lib/modules/ena.ko.xz)', 'ena_io_poll_[k]'],
    ["Graviton's kernel", 'ffff800008c0ffee tcp_ack ([kernel.kallsyms])', 'tcp_ack_[k]'],
    ['a stripped library', user('[unknown]', '/usr/lib/libc.so.6'), '[libc.so.6]'],
  ])('reads %s', (_, line, frame) => {
    expect(fold(sample('server', line))).toBe(`server;${frame} 1\n`);
  });

  const recorded = (name) => readFileSync(join(__dirname, 'cases', name), 'utf8');

  test("a BPF program's time is the kernel's", () => {
    const stacks = parseFolded(fold(recorded('perf-bpf.txt')));
    expect(stacks[0].frames.at(-1)).toBe('bpf_prog_0123456789abcdef_filter_[k]');
    expect(costShares(stacks).application).toBe(0);
  });

  test('a Java package named part stays whole', () => {
    expect(fold(recorded('perf-dotted-names.txt'))).toBe(
      'java;void com.shop.part.Handler.read(int) 1\njava;void com.shop.part.Router.route(int) 1\n',
    );
  });

  test("names threads after their process, and tells the server's processes from others", () => {
    const processes = '==> processes <==\n7 (java) S 1\n9 (postgres) S 1\n==> servers <==\n7 40\n';
    const samples = [
      sample('GC Thread#0  7/8', user('mark')),
      sample('postgres  9/9', user('sort')),
      sample('wrk 3/4', user('main')),
    ];
    const { folded } = readProfile({
      'perf.txt.gz': gzipSync(samples.join('')),
      'processes.txt': Buffer.from(processes),
    });
    expect(String(folded)).toBe('java;mark 1\npostgres (not the server);sort 1\nwrk;main 1\n');
  });

  test('says how to get the names that a runtime did not give', () => {
    expect(read(sample('node', user('[unknown]'))).notices.join()).toContain('--perf-basic-prof');
    expect(read(sample('node', user('JS:*render app.js:3'))).notices.join()).not.toContain(
      '--perf-basic-prof',
    );
  });

  test("refuses perf's text beyond its limit", () => {
    const packed = Buffer.concat(Array(129).fill(gzipSync(Buffer.alloc(2 ** 20))));
    expect(readProfile({ 'perf.txt.gz': packed }).notices).toEqual([
      expect.stringContaining('limit of 128 MiB'),
    ]);
  });

  test("leaves out an idle CPU and the lab's scripts, but not the packets that woke the CPU", () => {
    const idle = [kernel('default_idle'), kernel('do_idle')];
    const woken = sample('swapper', kernel('net_rx_action'), kernel('handle_softirqs'), ...idle);
    expect(parseFolded(fold(sample('swapper', ...idle), sample('gzip', user('main')), woken))).toEqual([
      { frames: expect.arrayContaining(['net_rx_action_[k]']), samples: 1 },
    ]);
  });

  test.each([
    [{ 'notice.txt': Buffer.from('perf is not installed.\n') }, 'No profile: perf is not installed.'],
    [{}, 'the host sent none'],
    [{ 'perf.txt.gz': Buffer.from('cut short') }, 'cannot be read'],
    [{ 'perf.txt.gz': gzipSync('') }, 'no sample'],
  ])('says why there is no profile: %#', (files, why) => {
    expect(readProfile(files)).toEqual({ folded: null, notices: [expect.stringContaining(why)] });
  });

  test('says what to allow when the kernel is hidden', () => {
    expect(read(sample('server', user('main'))).notices[0]).toContain('perf_event_paranoid');
    expect(read(sample('server', kernel('[unknown]'))).notices[0]).toContain('kptr_restrict');
    expect(read(sample('server', kernel('tcp_ack'))).notices).toEqual([]);
  });
});

test('a folded file names its bad line', () => {
  expect(() => parseFolded('a;b 1\n\na;b\n')).toThrow('Line 3 is not a folded stack');
  expect(() => parseFolded(`${'a;'.repeat(100_000)}a 1`)).toThrow('the limit is 512');
  expect(() => parseFolded('a;b 1\n'.repeat(2_000_000))).toThrow('over 3 million frames');
});

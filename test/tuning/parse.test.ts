import fc from 'fast-check';
import { parseTuning, TWEAKS } from '../../lib/tuning';

const seeded = { seed: 2021, numRuns: 60 };

test.each([
  ['stock', 'stock'],
  ['Locality', '5'],
  ['Stage 5', '5'],
  ['extreme:05', '5'],
  [' 9 , -NoQueue ', '9,-noqueue'],
  ['9,\u2013noqueue,', '9,-noqueue'],
  ['stock +busy_poll + RPS = 7', 'stock,+busy-poll,+rps=7'],
  ['stock,busy poll', 'stock,+busy-poll'],
  ['9,-mitigations', '9,-mitigations'],
  ['million:rps-node', 'million:4'],
  ['million:7,-rps=7', 'million:7,-rps'],
  ['9 -noqueue', '9,-noqueue'],
  ['final -no-gro -reno', '9,-no-gro,-reno'],
  ['stock + net.ipv4.TCP_fastopen = 0x403 -xps', 'stock,+net.ipv4.tcp_fastopen=1027,-xps'],
  ['5,net.ipv4.tcp_rmem="4096\t8192  16384",reno', '5,+net.ipv4.tcp_rmem=4096:8192:16384,+reno'],
  ['stock,+net/ipv4/conf/enP1s0.7/rp_filter=2', 'stock,+net.ipv4.conf.enP1s0/7.rp_filter=2'],
  ['stock,+kernel.sched_rt_runtime_us= -1', 'stock,+kernel.sched_rt_runtime_us=-1'],
  ['0,+cmdline:mitigations=auto,nosmt,+cmdline:nosmt', '0,+cmdline:mitigations=auto%2Cnosmt,+cmdline:nosmt'],
  ['stock,+Offload:generic-receive-offload=OFF,-ring:rx', 'stock,+offload:gro=off,-ring:rx'],
])('%j is %j', (typed, name) => {
  expect(parseTuning(typed).name).toBe(name);
  expect(parseTuning(name)).toEqual(parseTuning(typed));
});

test.each([
  ['', 'The tuning is empty'],
  ['10', 'has 0 to 9'],
  ['localty', 'Did you mean "locality"?'],
  ['9,-noqeue', 'Did you mean "noqueue"?'],
  ['9,+gro', 'Did you mean "no-gro"?'],
  ['+xps', '"stock,+xps"'],
  ['xps', '"stock,+xps"'],
  ['million', '"million:10"'],
  ['stock,+xps=1', 'takes no value'],
  ['stock,+rps', 'write rps=VALUE'],
  ['stock,+queues=0', 'from 1 to 999'],
  ['stock,+rps=$(id)', 'write rps=VALUE'],
  ['net.core.somaxconn=1', '"stock,+net.core.somaxconn=1"'],
  ['stock,+net.core.somaxconn', 'needs a value'],
  ['stock,+net.core.//.//.x=1', 'is not a setting of sysctl'],
  ['stock,+net.core.somaxconn=$(id)', 'is not a value'],
  ['stock,+cmdline:quiet=a;b', 'is not a value'],
  ['stock,+rings:rx=1', 'Did you mean "ring"?'],
  ['stock,+kernel.modules_disabled=1', 'does not let it be undone'],
  ['stock,+kernel.modules_disabled=1:1', 'does not let it be undone'],
  ['stock,+kernel.yama/ptrace_scope=3', 'is not a setting of sysctl'],
  ['stock,+cmdline:init=sh', 'might not boot'],
  ['stock,+link:mtu=576', 'IPv6 addresses'],
])('%j is refused with the fix', (typed, message) => {
  expect(() => parseTuning(typed)).toThrow(message);
});

test('an endless tuning is refused', () => {
  expect(() => parseTuning('9'.repeat(20_001))).toThrow('the limit is 20000');
});

test('a stage forces later tweaks off, and stock leaves them alone', () => {
  expect(parseTuning('4').choices.get('xps')).toEqual({ choice: 'off' });
  expect(parseTuning('stock').choices.size).toBe(0);
});

test("the last word on a tweak wins, and a tuning's name reads back as itself", () => {
  const plain = TWEAKS.filter((tweak) => !tweak.takes).map((tweak) => tweak.name);
  const changes = fc.array(fc.tuple(fc.constantFrom('+', '-'), fc.constantFrom(...plain)), { minLength: 1 });
  const property = fc.property(fc.nat(9), changes, (stage, words) => {
    const tuning = parseTuning([stage, ...words.map((word) => word.join(''))].join().toUpperCase());
    const [sign, name] = words.at(-1);
    expect(tuning.choices.get(name).choice).toBe(sign === '+' ? 'on' : 'off');
    expect(parseTuning(tuning.name)).toEqual(tuning);
  });
  fc.assert(property, seeded);
});

test('any text is a tuning or a TuningError', () => {
  const word = fc.oneof(
    fc.string({ unit: 'binary' }),
    fc.constantFrom('9', ',', '+', '-', ':', '=', 'rps', 'stock'),
  );
  const property = fc.property(fc.array(word), (words) => {
    let outcome;
    try {
      outcome = parseTuning(words.join('')).name;
    } catch (error) {
      outcome = error.name;
    }
    expect(outcome).toMatch(/^(TuningError|[\w.:/*%,+=-]+)$/);
  });
  fc.assert(property, seeded);
});

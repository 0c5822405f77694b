import { Consent } from '../../../lib/labs/ssh/consent';
import { GuardedHost } from '../../../lib/labs/ssh/guarded-host';
import { readSshSettings } from '../../../lib/labs/ssh/settings';

function userWhoSays(answer) {
  const heard = [];
  const user = {
    onProgress: (text) => heard.push(text),
    confirm: async (text) => heard.push(text) && answer,
  };
  return { heard, consent: new Consent({ server: ['web1'], client: ['load1'] }, user) };
}

test('shows the plan with its risks, and asks again only about what is new', async () => {
  const { heard, consent } = userWhoSays(true);
  await consent.approve(['stock,+noqueue', 'stock,+base-sysctls']);
  expect(heard).toEqual([
    expect.stringMatching(/web1.*noqueue on \(risk: availability\).*load1.*somaxconn/s),
    'Go ahead?',
  ]);

  heard.length = 0;
  await consent.approve(['stock,+noqueue']);
  await consent.approve(['stock,+noqueue,+no-pti']);
  await consent.approveReboot('web1');
  expect(heard).toEqual([expect.not.stringContaining('noqueue'), expect.stringContaining('reboot web1')]);
});

test('a refusal allows nothing', async () => {
  const { consent } = userWhoSays(false);
  await expect(consent.approve(['stock'])).rejects.toThrow('declined');
  await expect(consent.approve(['stock'])).rejects.toThrow('declined');
  await expect(consent.approveReboot('web1')).rejects.toThrow('declined');
});

function guarded({ answer = true, isCutOff = false } = {}) {
  const calls = [];
  const connection = (label, fails) => ({
    name: 'server',
    async run(command) {
      if (fails) throw new Error('Connection timed out');
      calls.push(`${label} ${command.slice(1).join(' ')}`);
      return { exitCode: 0, stdout: '', stderr: '' };
    },
  });
  const machine = { host: connection('open'), afresh: connection('new', isCutOff), destination: 'web1' };
  const host = new GuardedHost(machine, userWhoSays(answer).consent, 30);
  return { calls, run: (...words) => host.run(['tunelab-host', ...words]) };
}

test('a reboot is confirmed only after the host is back, by a new connection', async () => {
  const { calls, run } = guarded();
  for (const step of ['reboot', 'boot-id', 'status', 'status']) await run(step);
  expect(calls).toEqual([
    'open lifeline arm 30',
    'open reboot',
    'open boot-id',
    'open status',
    'new lifeline confirm',
    'open status',
  ]);
});

test('a change that lets no new connection in is an error that says what follows', async () => {
  const { run } = guarded({ isCutOff: true });
  await expect(run('trial', 'prepare')).rejects.toThrow(/timed out\n.*web1 off, it reverts by itself 30 s/);
});

test('a reboot that the user declines is never sent', async () => {
  const { calls, run } = guarded({ answer: false });
  expect(await run('reboot')).toMatchObject({ exitCode: 1, stderr: expect.stringContaining('declined') });
  expect(calls).toEqual([]);
});

test.each([
  [{}, /--server-host admin@web1/],
  [{ serverHost: 'a,b', serverAddress: 'c' }, /one address for each/],
  [{ serverHost: 'a', serverAddress: '10.0.0.1:8080' }, /Leave out any port/],
  [{ serverHost: 'a', sshConfig: '/no/such' }, /does not exist/],
  [{ serverHost: 'a', undoAfter: '1' }, /from 10 to 3600/],
])('refuses the flags %j', (flags, message) => {
  expect(() => readSshSettings(flags)).toThrow(message);
});

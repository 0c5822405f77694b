import { AccessLost } from '../../lib/labs/lab';
import { openTestbed } from '../../lib/measure/lab-testbed';

const STATUS = { tuning: 'stock', state: 'converged', bootId: '1', server: null, tweaks: [], notices: [] };

/** Two servers and a client. `faults` has, by a host's name, what its commands reject with. */
function labWith(faults) {
  const host = (name, role) => ({
    name,
    role,
    async run([, command]) {
      if (faults[name]) throw faults[name];
      return {
        exitCode: 0,
        stderr: '',
        stdout: JSON.stringify(command === 'facts' ? { kernel: name } : STATUS),
      };
    },
  });
  const servers = ['server', 'server-2'].map((name) => ({ host: host(name, 'server'), addresses: [] }));
  const identity = { servers: servers.map(({ host: { name } }) => ({ name })) };
  return { identity, server: servers[0].host, servers, clients: [host('client', 'client')] };
}

test('a server that does not answer is named, and left out', async () => {
  const onProgress = jest.fn();
  const { description } = await openTestbed(labWith({ server: new Error('It is silent.') }), { onProgress });
  expect(onProgress.mock.calls).toEqual([['The host server is left out. It is silent.']]);
  expect([description.lab.servers, Object.keys(description.hosts)]).toEqual([
    [{ name: 'server-2' }],
    ['server-2', 'client'],
  ]);
});

test('a server that is lost later does not keep the others from being restored', async () => {
  const [faults, onProgress] = [{}, jest.fn()];
  const testbed = await openTestbed(labWith(faults), { onProgress });
  faults['server-2'] = new Error('It is silent.');
  await testbed.restore();
  expect(onProgress.mock.calls).toEqual([['The host server-2 may not be back at stock. It is silent.']]);
});

test('hosts with different default servers are compared on the built-in one, and get their own back', async () => {
  const [lab, onProgress, started] = [labWith({}), jest.fn(), {}];
  const defaults = { server: 'libreactor', 'server-2': 'tunelab-server' };
  for (const host of [...lab.servers.map(({ host }) => host), ...lab.clients]) {
    const defaultServer = defaults[host.name];
    host.put = async () => {};
    host.run = async ([, command, , , server]) => {
      if (server) started[host.name] = server;
      const status = { ...STATUS, tuning: '9', server: defaultServer ?? null };
      return {
        exitCode: 0,
        stderr: '',
        stdout: JSON.stringify(command === 'facts' ? { defaultServer } : status),
      };
    };
  }
  const testbed = await openTestbed(lab, { onProgress });
  await testbed.restore();
  expect([testbed.description.defaultServer, started]).toEqual(['tunelab-server', defaults]);
  expect(onProgress.mock.calls).toEqual([[expect.stringContaining('Not every server host has libreactor')]]);
});

test.each([
  [{ server: new Error('gone'), 'server-2': new Error('gone') }],
  [{ 'server-2': new AccessLost('gone') }],
])('losing every server, or access, is an error', async (faults) => {
  await expect(openTestbed(labWith(faults))).rejects.toThrow('gone');
});

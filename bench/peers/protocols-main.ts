// protocols-main.ts ROUNDS [PEER_TO_LEAVE_OUT…]: measures each case against nginx, and prints JSON.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { RatioEstimate } from '../../lib/experiment';
import { pairedEstimate, ratioOf } from '../../lib/experiment/statistics';
import { cpuPerRequest } from '../instruments/client-turns';
import {
  FOLDER,
  ON_SERVER_CPU,
  output,
  PORT,
  prepare,
  program,
  runIsolated,
  withServer,
} from '../instruments/rig';
import { PROTOCOL_CASES, type ProtocolCase } from './protocols';

const BODY = '{"message":"Hello, World!"}';
const COMMON = ['-t1', '-c64', `https://127.0.0.1:${PORT}/json`];

/** h2load stops at a GOAWAY, so no connection may end. One cipher, since the tools prefer different ones. */
const CONFIGURATION = `
  daemon off; master_process off; user root; pid nginx.pid; events { worker_connections 4096; }
  http {
    access_log off; keepalive_requests 1000000000;
    client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t; uwsgi_temp_path t; scgi_temp_path t;
    ssl_certificate cert.pem; ssl_certificate_key key.pem;
    ssl_protocols TLSv1.3; ssl_conf_command Ciphersuites TLS_AES_128_GCM_SHA256;
    server { listen ${PORT} ssl http2; return 200 '${BODY}'; }
    server { listen ${PORT + 1}; location / { stub_status; } }
  }`;

async function served(): Promise<number> {
  const status = await (await fetch(`http://127.0.0.1:${PORT + 1}/`)).text();
  return Number(/^ \d+ \d+ (\d+)/m.exec(status)?.[1]);
}

async function measure({ peer, ourFlags, peerFlags }: ProtocolCase, rounds: number): Promise<RatioEstimate> {
  const commands = [
    [program('load'), '-d1h', '--timeout=1m', '--expect-body', BODY, ...ourFlags, ...COMMON],
    [peer, ...peerFlags, ...COMMON],
  ];
  const logRatios: number[] = [];
  for (let round = 0; round < rounds; round++) {
    const [ours = NaN, theirs = NaN] = await cpuPerRequest(commands, served, `round ${round}`);
    logRatios.push(Math.log(ours / theirs));
  }
  return ratioOf(pairedEstimate(logRatios));
}

void runIsolated(async () => {
  const [rounds, ...without] = process.argv.slice(2);
  await prepare();
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=bench'.split(' ');
  await output([
    'openssl',
    'req',
    '-x509',
    ...key,
    '-keyout',
    join(FOLDER, 'key.pem'),
    '-out',
    join(FOLDER, 'cert.pem'),
  ]);
  writeFileSync(join(FOLDER, 'tls.conf'), CONFIGURATION);
  const ratios: Record<string, RatioEstimate> = {};
  await withServer([...ON_SERVER_CPU, 'nginx', '-e', 'stderr', '-p', FOLDER, '-c', 'tls.conf'], async () => {
    for (const each of PROTOCOL_CASES.filter(({ peer }) => !without.includes(peer)))
      ratios[each.title] = await measure(each, Number(rounds));
  });
  console.log(JSON.stringify(ratios));
});

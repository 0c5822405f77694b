import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';

/** Writes key.pem and cert.pem in `folder`, and gives them. */
export function selfSigned(folder) {
  const key = '-newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout key.pem';
  execFileSync('openssl', `req -x509 ${key} -subj /CN=test -out cert.pem`.split(' '), {
    cwd: folder,
    stdio: 'pipe',
  });
  return { key: readFileSync(join(folder, 'key.pem')), cert: readFileSync(join(folder, 'cert.pem')) };
}

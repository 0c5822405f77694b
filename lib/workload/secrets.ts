import { gunzipSync, gzipSync } from 'node:zlib';
import { Header } from 'tar';

/** Hiding a shorter value would blot out ordinary words and numbers. */
const SHORTEST_SECRET = 4;
/** Shorter runs would turn up by chance in other base64. */
const SHORTEST_BASE64 = 8;
const TAR_BLOCK = 512;
const GZIP_MARK = '1f8b';

/** For the whole process, so that no path to a journal or a report needs to know of workloads. */
const secrets = new Set<string>();

/** As in a Basic header or a JWT, where it may begin at any byte of a group of three. Only whole groups are known. */
function inBase64(value: string): string[] {
  const bytes = Buffer.from(value);
  return [0, 1, 2]
    .map((skipped) => bytes.subarray(skipped, bytes.length - ((bytes.length - skipped) % 3)))
    .flatMap((part) => [part.toString('base64'), part.toString('base64url')])
    .filter(({ length }) => length >= SHORTEST_BASE64);
}

/** The spellings in which a server or a tool may repeat a value. */
export function spellingsOf(value: string): string[] {
  const escaped = [JSON.stringify(value).slice(1, -1), encodeURIComponent(value)];
  const all = [value, ...escaped, ...inBase64(value), ...value.split('\n')];
  return [...new Set(all)].filter(({ length }) => length >= SHORTEST_SECRET);
}

export function keepSecret(value: string): void {
  for (const spelling of spellingsOf(value)) secrets.add(spelling);
}

/** One secret may contain another. */
export const longestFirst = (texts: Iterable<string> = secrets): string[] =>
  [...texts].sort((a, b) => b.length - a.length);

function overwriteSecrets(bytes: Buffer): Buffer {
  for (const secret of longestFirst()) {
    for (let at = bytes.indexOf(secret); at >= 0; at = bytes.indexOf(secret, at + 1))
      bytes.fill('*', at, at + Buffer.byteLength(secret));
  }
  return bytes;
}

/** Files keep their sizes, so the archive's headers stay right. */
function hideInArchive(packed: Buffer): Buffer {
  const tar = gunzipSync(packed);
  for (let at = 0; at + TAR_BLOCK <= tar.length;) {
    const { size = 0 } = new Header(tar, at);
    at += TAR_BLOCK;
    overwriteSecrets(tar.subarray(at, at + size));
    at += Math.ceil(size / TAR_BLOCK) * TAR_BLOCK;
  }
  return gzipSync(tar);
}

/** Names and ids, which programs read. A secret such as `postgres` or `server` must not change them. */
const IDENTIFIERS = [
  'check',
  'kind',
  'name',
  'state',
  'limiter',
  'blame',
  'tool',
  'histogram',
  'bootId',
  'image',
  'settingsDigest',
];

/** The names in these lists come from the server, which may have built them from a secret. */
const NAMED_BY_THE_SERVER = ['statements', 'processes'];

function hide(value: unknown, list = ''): unknown {
  if (typeof value === 'string')
    return longestFirst().reduce((text, secret) => text.replaceAll(secret, '***'), value);
  if (typeof value !== 'object' || value === null) return value;
  if (Buffer.isBuffer(value))
    return value.toString('hex', 0, 2) === GZIP_MARK
      ? hideInArchive(value)
      : overwriteSecrets(Buffer.from(value));
  if (Array.isArray(value)) return value.map((each) => hide(each, list));
  if ('stack' in value && 'message' in value) {
    const hidden = (text: unknown): PropertyDescriptor => ({ value: hide(text), configurable: true });
    return Object.defineProperties(value, { message: hidden(value.message), stack: hidden(value.stack) });
  }
  const isIdentifier = (key: string, text: unknown): boolean =>
    IDENTIFIERS.includes(key) && (!NAMED_BY_THE_SERVER.includes(list) || secrets.has(text as string));
  return Object.fromEntries(
    Object.entries(value).map(([key, each]) => [key, isIdentifier(key, each) ? each : hide(each, key)]),
  );
}

/** Text, an error, a tar.gz or plain data that holds them, without any `${env:…}` value or login token. */
export const hideSecrets = <T>(value: T): T => (secrets.size === 0 ? value : (hide(value) as T));

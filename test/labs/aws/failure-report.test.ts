import { redact } from '../../../lib/labs/aws/failure-report';

afterEach(() => jest.restoreAllMocks());

it.each([
  ['arn:aws:sts::123456789012:assumed-role/Admin/ann@example.org is refused', /123456789012|ann@/],
  ['bucket cdk-hnb659fds-assets-123456789012-us-east-2', /123456789012/],
  ['key AKIAIOSFODNN7EXAMPLE', /EXAMPLE/],
  ['"pins": "twrk=https://ann:hunter2@example.org/fork.git#abc"', /hunter2/],
  ['https://s3/x?X-Amz-Security-Token=hunter2&X-Amz-Signature=hunter2', /hunter2/],
  ['{"SecretAccessKey": "hunter2"}', /hunter2/],
  ['Encoded authorization failure message: hunter2', /hunter2/],
  ['-----BEGIN OPENSSH PRIVATE KEY-----\nhunter2', /hunter2/],
  ['signed with correct-horse-battery', /horse/],
  ['from 203.0.113.7/32', /203/],
])('a report does not hold the secret in %j', (text, secret) => {
  jest.replaceProperty(process, 'env', { AWS_SESSION_TOKEN: 'correct-horse-battery' });
  expect(text).toMatch(secret);
  expect(redact(text, ['203.0.113.7/32', undefined])).not.toMatch(secret);
});

it('a report keeps what explains the failure', () => {
  const text =
    'i-0123456789abcdef0 failed at 1798372800000 in 4f2c1a9e-1111-4222-8333-123456789012: no token bucket';
  expect(redact(text)).toBe(text);
});

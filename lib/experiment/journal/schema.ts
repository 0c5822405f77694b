import { z } from 'zod';
import { METRIC_NAMES } from '../metrics';
import { JOURNAL_FORMAT } from './records';

// Only what the analysis leans on is checked. Other fields pass, so that format 1 can grow.

const count = z.number().int().nonnegative();
const list = z.array(z.unknown());
const arm = z.object({
  id: z.string(),
  label: z.string(),
  spec: z.object({ tuning: z.string(), server: z.string(), load: z.string(), shape: z.object({}) }),
});

const experiment = z.object({
  type: z.literal('experiment'),
  command: z.array(z.string()),
  design: z.object({
    kind: z.string(),
    title: z.string(),
    metric: z.enum(['auto', ...METRIC_NAMES]),
    margin: z.number().positive(),
    rounds: count,
    seed: z.number(),
  }),
  testbed: z.object({
    lab: z.object({ kind: z.string(), name: z.string() }),
    hosts: z.record(z.string(), z.record(z.string(), z.string())),
    status: z.object({ tuning: z.string() }),
  }),
});

const phase = z.object({
  type: z.literal('phase'),
  phase: z.object({
    name: z.string(),
    rounds: count,
    arms: z.array(arm),
    contrasts: z.array(z.object({ from: z.string(), to: z.string() })),
  }),
});

const trial = z.object({
  type: z.literal('trial'),
  number: count,
  phase: z.string(),
  arm: z.string(),
  round: count,
  scored: z.boolean(),
  files: z.record(z.string(), z.string()),
  result: z.object({
    valid: z.boolean(),
    problems: list,
    warnings: list,
    tweaks: list,
    notices: list,
    settingsDigest: z.string(),
    measurement: z
      .object({ requests: z.number(), requestsPerSecond: z.number(), latencyUs: z.object({}) })
      .nullable(),
  }),
});

const lostHost = z.object({ type: z.literal('lost-host'), host: z.string(), reason: z.string() });
const marker = z.object({ type: z.enum(['resumed', 'finished']) });
const record = z.discriminatedUnion('type', [experiment, phase, trial, lostHost, marker]);

/** Why the value is not a journal record, or null if it is one. */
export function faultOf(value: unknown): string | null {
  const format = (value as { format?: unknown } | null)?.format;
  if (typeof format === 'number' && format > JOURNAL_FORMAT) {
    return `it has format ${format}, and this tunelab reads format ${JOURNAL_FORMAT}. Upgrade tunelab`;
  }
  if (format !== JOURNAL_FORMAT) return 'it is not a tunelab record';
  const issue = record.safeParse(value).error?.issues[0];
  return issue ? `${issue.path.join('.')}: ${issue.message}` : null;
}

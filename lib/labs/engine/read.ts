import { z } from 'zod';
import { planText, type Setting } from '../../tuning';
import type { Host, RunOptions, RunResult } from '../lab';
import type { HostFacts, HostStatus, SettingReading } from './status';

const state = z.enum(['changed', 'already', 'unsupported', 'pending-reboot', 'failed']);
const reason = z.string().optional();

const settingSchema = z.object({
  kind: z.string(),
  key: z.string(),
  wanted: z.string(),
  found: z.string(),
  state,
  reason,
});

const statusSchema = z.object({
  tuning: z.string(),
  state: z.enum(['converged', 'pending-reboot', 'failed']),
  reason,
  serverFailure: reason,
  bootId: z.string(),
  server: z.string().nullable(),
  image: z.string().optional(),
  tweaks: z.array(
    z.object({
      name: z.string(),
      choice: z.enum(['on', 'off']),
      state,
      reason,
      settings: z.array(settingSchema),
    }),
  ),
  notices: z.array(z.string()),
});

const readingSchema = z.object({
  tweak: z.string(),
  key: z.string(),
  found: z.string().optional(),
  wanted: z.string().optional(),
  reason,
});

/** Reads what `tunelab-host apply`, `status` or `revert` printed. */
export function parseStatus(text: string): HostStatus {
  return parseAnswer(text, statusSchema, 'a status');
}

/** A host that has failed still has a status; only one that can give none is an error. */
export async function readStatus(host: Host, options?: RunOptions): Promise<HostStatus> {
  return statusOf(host, await host.run(['tunelab-host', 'status'], options));
}

export async function readFacts(host: Host, options?: RunOptions): Promise<HostFacts> {
  const result = await host.run(['tunelab-host', 'facts'], options);
  if (result.exitCode !== 0) throw engineError(host, result);
  return parseAnswer(result.stdout, z.record(z.string(), z.string()), 'a list of facts');
}

/** What a host has now, without changing it. For each setting, a reading for each interface that it concerns. */
export async function readSettings(
  host: Pick<Host, 'name' | 'run' | 'put'>,
  settings: readonly Setting[],
  options?: RunOptions,
): Promise<SettingReading[][]> {
  const numbered = settings.map((setting, index) => ({
    ...setting,
    tweak: `${index}`,
    choice: 'on' as const,
  }));
  await host.put('read.plan', planText({ tuning: 'stock', role: 'server', settings: numbered }));
  const result = await host.run(['tunelab-host', 'read', 'read.plan'], options);
  if (result.exitCode !== 0) throw engineError(host, result);
  const readings = parseAnswer(result.stdout, z.array(readingSchema), 'a list of settings');
  return numbered.map((setting) =>
    readings.flatMap(({ tweak, ...reading }) => (tweak === setting.tweak ? [reading] : [])),
  );
}

export function statusOf(host: Host, result: RunResult): HostStatus {
  if (result.stdout.trim() === '') throw engineError(host, result);
  return parseStatus(result.stdout);
}

export function engineError(host: Pick<Host, 'name'>, { exitCode, stderr }: RunResult): Error {
  return new Error(`On the ${host.name}: ${stderr.trim() || `the engine ended with status ${exitCode}.`}`);
}

function parseAnswer<T>(text: string, schema: z.ZodType<T>, what: string): T {
  try {
    return schema.parse(JSON.parse(text));
  } catch (cause) {
    const start = JSON.stringify(text.slice(0, 200));
    throw new Error(`The host's answer of ${text.length} characters is not ${what}. It starts: ${start}`, {
      cause,
    });
  }
}

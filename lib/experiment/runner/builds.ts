import { UsageError } from '../../errors';
import { loadWorkload } from '../../measure/workload';
import type { Design } from '../design';
import type { ExperimentRecord } from '../journal/records';
import { typeOf } from '../types';

/** By each of the design's servers, an id that changes with its source. */
export async function buildsOf(design: Design): Promise<Record<string, string>> {
  const specs = typeOf(design).specs(design);
  const servers = [...new Set(specs.map(({ server }) => server))];
  return Object.fromEntries(
    await Promise.all(servers.map(async (server) => [server, (await loadWorkload(server)).hostServer])),
  );
}

export async function checkSameBuilds({ design, builds = {} }: ExperimentRecord): Promise<void> {
  const now = await buildsOf(design);
  const changed = Object.keys(builds).find((server) => builds[server] !== now[server]);
  if (changed === undefined) return;
  throw new UsageError(
    `The server ${changed} has changed since the experiment began, and two builds' trials cannot be mixed. ` +
      'Put its source back as it was, or run the experiment afresh.',
  );
}

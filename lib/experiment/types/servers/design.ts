import { type Conditions, serverLabel } from '../../arms';
import type { Arm, FixedDesign, Method } from '../../design';

export function serversDesign(
  servers: readonly Conditions[],
  tunings: { readonly before: string; readonly after: string },
  method: Method,
): FixedDesign {
  const pairs = servers.map((conditions, index) => {
    const series =
      serverLabel(conditions.server, servers) + (conditions.machine ? ` on ${conditions.machine}` : '');
    const arm = (side: 'before' | 'after'): Arm => ({
      id: `${index + 1}/${side}`,
      label: `${series}, ${side}`,
      series,
      spec: { ...conditions, tuning: tunings[side] },
    });
    return { series, before: arm('before'), after: arm('after') };
  });
  return {
    ...method,
    kind: 'servers',
    title: `Servers at the tunings ${tunings.before} and ${tunings.after}`,
    arms: pairs.flatMap(({ before, after }) => [before, after]),
    contrasts: pairs.map(({ series, before, after }) => ({
      label: series,
      role: 'versus',
      from: before.id,
      to: after.id,
    })),
  };
}

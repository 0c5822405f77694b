import { EXTREME, parseTuning, type Tuning } from '../../tuning';

/** A tuning in the pieces that stack parameters give. */
export interface TuningParts {
  readonly base: string;
  /** By stage name. */
  readonly switches: Readonly<Record<string, string>>;
  readonly tweaks: string;
}

/** Every stage but the baseline has a parameter of its own. */
export const SWITCHED_STAGES = EXTREME.stages.slice(1);

export function parameterName(stage: string): string {
  return stage.charAt(0).toUpperCase() + stage.slice(1);
}

/** The `Tweaks` parameter that changes nothing. Not every tool can pass an empty value. */
export const NO_TWEAKS = 'none';

const WHOLE_TUNING = /^\s*(stock\b|[a-z-]+:)/i;

/** The base, then the switches, then the tweaks. Tweaks that start with `stock` or `LADDER:` stand alone. */
export function joinTuning({ base, switches, tweaks }: TuningParts): Tuning {
  if (WHOLE_TUNING.test(tweaks)) return parseTuning(tweaks);
  const switched = SWITCHED_STAGES.filter(({ name }) => (switches[name] ?? 'auto') !== 'auto').map(
    ({ name }) => `${switches[name] === 'on' ? '+' : '-'}${name}`,
  );
  const changes = tweaks.trim().toLowerCase() === NO_TWEAKS ? [] : [tweaks];
  return parseTuning([base, ...switched, ...changes].join(','));
}

/** A value for every parameter, so that nothing of an earlier deploy is remembered. */
export function parametersFor(tuningText: string): Record<string, string> {
  const { name } = parseTuning(tuningText);
  const [base = '', ...changes] = name.split(',');
  const standsAlone = WHOLE_TUNING.test(name);
  return {
    Stage: standsAlone ? '0' : base,
    ...Object.fromEntries(SWITCHED_STAGES.map((stage) => [parameterName(stage.name), 'auto'])),
    Tweaks: standsAlone ? name : changes.join(',') || NO_TWEAKS,
  };
}

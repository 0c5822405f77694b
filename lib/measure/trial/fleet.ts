import { messageOf, UsageError } from '../../errors';
import type { HostFacts } from '../../labs/engine/status';
import { AccessLost, type Lab } from '../../labs/lab';
import { onServer } from '../../labs/servers';
import { sum } from '../../sum';
import type { RoundForecast, RoundOptions, RoundTrial } from '../testbed';
import type { ServerSpec, TrialResult, TrialSpec } from '../trial';
import { workloadLoader } from '../workload';
import { Equipment } from './equipment';
import { unmeasured } from './judge';
import { Rounds } from './rounds';

const SEVERAL_HOSTS = 'they run on different hosts';

/** Sends each arm to its server host. With several, losing one loses only its arms. */
export class Fleet {
  private readonly rounds = new Map<string, Rounds>();
  private readonly load = workloadLoader();
  /** The hosts whose last trial was lost. */
  private readonly lost = new Set<string>();

  constructor(
    private readonly lab: Lab,
    private readonly facts: Readonly<Record<string, HostFacts>>,
    private readonly onProgress: (message: string) => void,
  ) {}

  of(spec: Pick<ServerSpec, 'host'>): Rounds {
    const name = this.hostOf(spec);
    if (!this.rounds.has(name)) {
      const lab = onServer(this.lab, name);
      this.rounds.set(name, new Rounds(lab, new Equipment(lab, this.onProgress, this.facts, this.load)));
    }
    return this.rounds.get(name)!;
  }

  /** To be called when something else has tuned the lab. */
  forget(): void {
    for (const rounds of this.rounds.values()) rounds.places.forget();
  }

  forecast(specs: readonly TrialSpec[], options: Omit<RoundOptions, 'seed'>): RoundForecast {
    if (this.shareHost(specs)) return this.of(specs[0] ?? {}).forecast(specs, options);
    return {
      method: 'whole',
      seconds: sum(specs.map((spec) => this.of(spec).forecast([spec], options).seconds)),
    };
  }

  async *run(specs: readonly TrialSpec[], options: RoundOptions): AsyncIterable<RoundTrial> {
    if (this.shareHost(specs)) return yield* this.of(specs[0] ?? {}).run(specs, options);
    const reason = options.wholeTrialsBecause ?? SEVERAL_HOSTS;
    for (const [index, spec] of specs.entries()) {
      const started = performance.now();
      try {
        await this.lab.approve?.([spec.tuning]);
        const trial = await this.of(spec).runWhole([index, spec], options, reason);
        this.lost.delete(this.hostOf(spec));
        yield trial;
      } catch (error) {
        if (options.signal?.aborted || error instanceof AccessLost || error instanceof UsageError)
          throw error;
        const result = { ...this.lose(this.hostOf(spec), error), method: { kind: 'whole', reason } } as const;
        if (specs.every((each) => this.lost.has(this.hostOf(each)))) throw error;
        yield { index, result, files: {}, seconds: (performance.now() - started) / 1000 };
      }
    }
  }

  /** A host that fails twice in a row is given up. */
  private lose(host: string, error: unknown): TrialResult {
    const permanent = this.lost.has(host);
    this.lost.add(host);
    const [symptom, advice] = [
      `The host ${host} was lost.`,
      'Check it with `tunelab status` and `tunelab logs`.',
    ];
    return unmeasured([
      { check: 'host-lost', blame: 'lab', permanent, symptom, cause: messageOf(error), advice },
    ]);
  }

  private hostOf({ host = this.lab.server.name }: Pick<ServerSpec, 'host'>): string {
    return host;
  }

  private shareHost(specs: readonly TrialSpec[]): boolean {
    return new Set(specs.map((spec) => this.hostOf(spec))).size <= 1;
  }
}

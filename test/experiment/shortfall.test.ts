import { shortfallNotes } from '../../lib/experiment/types/ladder/shortfall';

/** A ladder of stages 7 and 9 on the article's own set-up, but for `changes`. */
function notesOf({ rate = 800_000, top = {}, facts = {}, ...changes } = {}) {
  const arm = (number, requestsPerSecond) => ({
    id: String(number),
    label: String(number),
    spec: { server: 'libreactor', shape: { connections: 256 } },
    stage: { number, published: { requestsPerSecond } },
    levels: { throughput: rate && { value: rate } },
    limiter: 'server-cpu',
    tweaks: [{ name: 'xps', choice: 'on', state: 'changed' }],
    invalidTrials: 0,
  });
  return shortfallNotes({
    lab: { kind: 'aws' },
    ladder: { name: 'extreme' },
    hosts: { server: { instanceType: 'c5n.xlarge', cpus: '0-3', kernel: '4.14.355', ...facts } },
    arms: [arm(7, 1_100_000), { ...arm(9, 1_200_000), ...top }],
    comparisons: [],
    invalidTrials: [],
    ...changes,
  });
}

const THROTTLED = [{ arm: '9', problems: [{ check: 'allowance-exceeded' }] }];

it.each([
  [{}, /reached 67% of the published 1,200,000 req\/s. Nothing in these results explains it/],
  [{ invalidTrials: THROTTLED }, /\(1\) EC2's network allowance held packets back in 1 of the trials/],
  [{ rate: null, top: { invalidTrials: 1 }, invalidTrials: THROTTLED }, /no valid trial.*allowance/],
  [{ top: { limiter: 'client-cpu' }, facts: { kernel: '6.1.1' } }, /\(1\) The client's CPU[^(]*$/],
  [{ facts: { kernel: '6.12.40' } }, /\(1\) .*kernel 6.12; the article's was 4.14/],
  [{ top: { limiter: 'round-trips' } }, /\(1\) Neither host's CPU was full/],
  [{ top: { tweaks: [{ name: 'xps', choice: 'on', state: 'unsupported' }] } }, /not applied: xps/],
  [
    { top: { spec: { server: 'tunelab-server', shape: { connections: 8 } } } },
    /not libreactor; there were 8/,
  ],
  [{ facts: { instanceType: 'c5n.large', cpus: '0-1' } }, /c5n.large with 2 vCPUs/],
])('names only the causes that the evidence shows (%#)', (changes, cause) => {
  expect(notesOf(changes)).toEqual([expect.stringMatching(cause)]);
});

it('names the stages that were already in effect', () => {
  const comparisons = [{ role: 'step', to: '7', unchanged: true }];
  expect(notesOf({ rate: 1_200_000, comparisons })).toEqual([expect.stringMatching(/cannot appear: 7\.$/)]);
});

it.each([{ rate: 1_100_000 }, { lab: { kind: 'local' } }, { ladder: { name: 'modern' } }, { rate: null }])(
  'says nothing of %j',
  (changes) => expect(notesOf(changes)).toEqual([]),
);

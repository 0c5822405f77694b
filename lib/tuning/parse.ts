import { findTweak, TWEAKS } from './catalogue';
import { EXTREME, findLadder, LADDERS, stageTuning } from './ladders';
import { isSettingTerm, parseSettingTerm } from './setting-terms';
import { didYouMean, matchName, standardSpelling } from './suggest';
import { type Choice, type Ladder, type Tuning, TuningError, type TweakChoice } from './types';

const MAX_LENGTH = 20_000;
/** In `9 -noqueue` the minus starts a word; in `busy - poll` it does not. */
const SPACED_MINUS = /(?<![=\s])\s+[-\u2010-\u2015\u2212](?=[^\s\d])/g;
const STAGE_NAMES = EXTREME.stages.map((stage) => stage.name);
const TWEAK_NAMES = TWEAKS.map((tweak) => tweak.name);

type Choices = Map<string, TweakChoice>;

/** Reads `stock`, `5`, `locality`, `9,-noqueue` or `stock,+busy-poll,+net.core.somaxconn=8192`. Later words win. */
export function parseTuning(text: string): Tuning {
  if (text.length > MAX_LENGTH) {
    throw new TuningError(
      `The tuning has ${text.length} characters; the limit is ${MAX_LENGTH}. Start from a stage.`,
    );
  }
  const [base, ...changes] = splitTerms(text);
  if (base === undefined) throw new TuningError('The tuning is empty. Give a stage from 0 to 9, or "stock".');

  const choices: Choices = new Map();
  const words = [applyBase(base, choices), ...changes.map((change) => applyChange(change, choices))];
  return { name: words.join(','), choices };
}

/** A setting's term keeps its case and spaces, and any comma that no other term follows. */
function splitTerms(text: string): string[] {
  const terms: string[] = [];
  const pieces = text
    .normalize('NFKC')
    .replace(SPACED_MINUS, ',-')
    .split(/,|(?=\+)/);
  for (const piece of pieces.map((each) => each.trim().replace(/^[\u2010-\u2015\u2212]/, '-'))) {
    const last = terms.at(-1) ?? '';
    if (piece === '') continue;
    if (isSettingTerm(piece) && (terms.length > 0 || !piece.includes(':'))) terms.push(piece);
    else if (terms.length > 1 && isSettingTerm(last) && last.includes('=') && !startsTerm(piece)) {
      terms.push(`${terms.pop()},${piece}`);
    } else terms.push(standardSpelling(piece));
  }
  return terms;
}

function startsTerm(piece: string): boolean {
  return /^[+-]/.test(piece) || !!matchName(piece.replace(/=.*/, ''), [...TWEAK_NAMES, ...STAGE_NAMES]);
}

function applyBase(base: string, choices: Choices): string {
  if (base === 'stock') return base;
  if (/^[+-]/.test(base) || (isSettingTerm(base) && base.includes('='))) {
    throw new TuningError(
      `"${base}" has nothing to start from. Put a stage or "stock" first: "stock,${base.replace(/^\b/, '+')}".`,
    );
  }
  const colon = base.indexOf(':');
  const ladder = colon < 0 ? EXTREME : findLadder(base.slice(0, colon));
  const reached = findStage(ladder, base.slice(colon + 1));

  // Tweaks above the stage are forced off, so that the host's own defaults cannot blur the ladder.
  for (const word of ladder.stages.flatMap((stage) => stage.tweaks)) choose(word, 'off', choices);
  for (const word of tweaksUpTo(ladder, reached)) choose(word, 'on', choices);
  return stageTuning(ladder, reached);
}

function tweaksUpTo(ladder: Ladder, number: number): string[] {
  const stage = ladder.stages[number];
  return stage ? [...tweaksUpTo(ladder, stage.buildsOn ?? number - 1), ...stage.tweaks] : [];
}

function findStage(ladder: Ladder, word: string): number {
  const names = ladder.stages.map((stage) => stage.name);
  const digits = /^(?:stage-?)?(\d+)$/.exec(word)?.[1];
  if (digits !== undefined) {
    if (Number(digits) < names.length) return Number(digits);
    throw new TuningError(
      `There is no stage ${digits}: the ladder "${ladder.name}" has 0 to ${names.length - 1}.`,
    );
  }
  const name = matchName(word, names);
  if (name !== undefined) return names.indexOf(name);
  if (matchName(word.replace(/=.*/, ''), TWEAK_NAMES)) {
    throw new TuningError(
      `"${word}" is a tweak, and a tuning starts with a stage or "stock": "stock,+${word}".`,
    );
  }
  const named = LADDERS.find((candidate) => candidate.name === word);
  if (named) {
    const top = `${word}:${named.stages.length - 1}`;
    throw new TuningError(`"${word}" is a ladder. Name one of its stages, as in "${top}".`);
  }
  throw new TuningError(`There is no stage "${word}". ${didYouMean(word, [...names, 'stock'])}`);
}

function applyChange(change: string, choices: Choices): string {
  const [sign, choice] = change.startsWith('-') ? (['-', 'off'] as const) : (['+', 'on'] as const);
  const word = change.replace(/^[+-]/, '');
  if (isSettingTerm(word)) {
    const { name, value } = parseSettingTerm(word, choice === 'on');
    return sign + record(name, value === undefined ? { choice } : { choice, value }, choices);
  }
  const stage = EXTREME.stages.find(({ name }) => name === matchName(word, STAGE_NAMES));
  if (stage) {
    stage.tweaks.forEach((tweak) => choose(tweak, choice, choices));
    return sign + stage.name;
  }
  if (!matchName(word.replace(/=.*/, ''), TWEAK_NAMES)) {
    const hint = didYouMean(word.replace(/=.*/, ''), [...TWEAK_NAMES, ...STAGE_NAMES]);
    throw new TuningError(`There is no tweak or stage "${word}". ${hint} \`tunelab tweaks\` lists them.`);
  }
  return sign + choose(word, choice, choices);
}

/** Records one tweak, such as `xps` or `rps=7`, and gives its standard spelling. */
function choose(word: string, choice: Choice, choices: Choices): string {
  const [typedName = '', value] = word.split(/=(.*)/);
  const { name, takes } = findTweak(typedName);
  if (!takes && value !== undefined) {
    throw new TuningError(`"${word}": ${name} takes no value. Write +${name} or -${name}.`);
  }
  if (!takes || choice === 'off') return record(name, { choice }, choices);
  if (value === undefined || !takes.pattern.test(value)) {
    throw new TuningError(`"${word}": write ${name}=VALUE, where VALUE is ${takes.expected}.`);
  }
  return record(name, { choice, value }, choices);
}

function record(name: string, chosen: TweakChoice, choices: Choices): string {
  choices.delete(name);
  choices.set(name, chosen);
  return chosen.value === undefined ? name : `${name}=${chosen.value}`;
}

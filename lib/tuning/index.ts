export { findTweak, TWEAKS } from './catalogue';
export { type Kind, type Switching, SWITCHINGS } from './kinds';
export { EXTREME, findLadder, LADDERS, stageTuning } from './ladders';
export { parseTuning } from './parse';
export {
  bootTweaks,
  CLIENT_TUNING,
  clientPlan,
  planFor,
  planText,
  sameHostSettings,
  switchingBetween,
  tweaksOf,
  valueText,
} from './plan';
export { isSettingTerm, settingTerm } from './setting-terms';
export { didYouMean, matchName } from './suggest';
export * from './types';

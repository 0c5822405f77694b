export { type Advice, advise, openTo, tweaksInForce } from './advice';
export { compareProfiles, type ProfileChanges } from './changes';
export { type Cost, COST_LABELS, COSTS, costShares } from './costs';
export { isClient, isInUserSpace, isServerWork } from './frames';
export { type FunctionShare, processShares, topFunctions } from './functions';
export { type CapturedProfile, readProfile } from './read';
export { isKernel, parseFolded, type Stack, symbolOf, totalSamples } from './stacks';

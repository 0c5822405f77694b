export { type ApplyOptions, applyTuning, revertLab } from './apply';
export { parseStatus, readFacts, readSettings, readStatus } from './read';
export { rebootHost, type RebootOptions } from './reboot';
export type * from './status';

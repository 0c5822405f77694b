export { type Bundle, makeBundle } from './bundle';
export { DEADLINE_KEY, deadlineText, parseDeadline, parseTtl, REFRESH_DEADLINE_COMMAND } from './deadline';
export { DESIRED_STATE_KEY, type DesiredState, desiredStateText, FIRST_BUNDLE_KEY } from './desired-state';
export { parsePins, PIN_NAMES, type Pins } from './pins';
export { convergeCommand, parseProgress, type Progress } from './progress';
export { type Source, userData, type UserDataOptions } from './user-data';

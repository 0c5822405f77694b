export { type Ceiling, ceilingFrom, ceilingOf, describeCeiling } from './ceiling';
export { type Diagnosed, diagnose, type Diagnosis, type LiveFinding } from './live';
export type { Locality } from './observation';
export type { Invocation } from './proof';
export { explainTrial } from './trial';
export { watch, type WatchOrder } from './watch';

export { armsOf, type Conditions } from '../arms';
export { compareDesign } from '../types/compare/design';
export { ladderDesign } from '../types/ladder/design';
export { runDesign } from '../types/run/design';
export { serversDesign } from '../types/servers/design';

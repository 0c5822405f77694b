export { percentChange } from './sentences';

export { runAndReport as conduct } from './run';

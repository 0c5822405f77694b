import { simulatedLab } from '../rigs/simulated-lab';
import { testbedContract } from './testbed-contract';

const testbed = simulatedLab({ turns: true, unsupported: ['xps'], failing: ['reno'] });
testbedContract(() => testbed, { changes: 'no-gro', unsupported: 'xps', failing: 'reno' });

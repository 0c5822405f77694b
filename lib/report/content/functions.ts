import { processShares, type Stack, topFunctions } from '../../measure/profile';
import { share, shorten } from '../format';
import { columnsOf, type Section } from './section';

const LONGEST_NAME = 70;
const MOST_PROCESSES = 8;

export function functionSection(
  stacks: readonly Stack[],
  most: number,
  title = 'Top functions of the whole host',
): Section {
  return {
    title,
    columns: columnsOf(topFunctions(stacks, most), [
      { title: 'Function', cell: ({ name }) => shorten(name, LONGEST_NAME) },
      { title: 'In', cell: ({ inKernel }) => ({ text: inKernel ? 'kernel' : 'user', tone: 'quiet' }) },
      { title: 'Self', numeric: true, cell: ({ self }) => share(self) },
      { title: 'With callees', numeric: true, cell: ({ total }) => share(total) },
    ]),
  };
}

export function processSection(stacks: readonly Stack[], title: string): Section {
  return {
    title,
    columns: columnsOf(processShares(stacks).slice(0, MOST_PROCESSES), [
      { title: 'Process', cell: ({ name }) => name },
      { title: 'User', numeric: true, cell: ({ user }) => share(user) },
      { title: 'Kernel', numeric: true, cell: ({ kernel }) => share(kernel) },
    ]),
    legend: ['Shares of all samples.'],
  };
}

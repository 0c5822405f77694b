import type { ToolDefinition } from '../types';
import { summaryReport } from './summary-report';

export const hey: ToolDefinition = { name: 'hey', reports: [summaryReport] };

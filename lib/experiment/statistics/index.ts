export * from './anytime';
export * from './estimates';
export * from './looks';
export * from './random';
export * from './samples';
export * from './verdict';

const project = (displayName, testRegex) => ({
  displayName,
  testRegex,
  roots: ['<rootDir>/test'],
  // unbash is an ES module, which Node can require and jest cannot.
  transform: { '\\.ts$|/unbash/.*\\.js$': '<rootDir>/bin/checkout/transpile.cjs' },
  transformIgnorePatterns: ['/node_modules/(?!unbash/)'],
});

module.exports = {
  projects: [
    project('fast', '(?<!\\.system|\\.guest)\\.test\\.ts$'),
    project('system', '\\.system\\.test\\.ts$'),
    project('guest', '\\.guest\\.test\\.ts$'),
  ],
  testTimeout: 180_000,
  // Many tests wait out a load of fixed length, so three fit on two CPUs. More would starve those that pin theirs.
  maxWorkers: 3,
  testSequencer: '<rootDir>/test/rigs/sequencer.cjs',
  reporters: ['default', '<rootDir>/test/rigs/summary-reporter.cjs'],
};

module.exports = {
  forbidden: [{ name: 'no-circles', severity: 'error', from: {}, to: { circular: true } }],
  // Imports of types count too.
  options: { tsPreCompilationDeps: true, includeOnly: '^lib/' },
};

server:
  start: node changes.cjs
  env: { CHANGE: declared-build }
ready: { path: /health }
requests:
  - path: /

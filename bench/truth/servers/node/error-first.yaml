server:
  start: node changes.cjs
  env: { CHANGE: error-first }
ready: { path: /health }
requests:
  - path: /

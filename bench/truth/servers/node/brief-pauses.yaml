server:
  start: node changes.cjs
  env: { CHANGE: brief-pauses }
ready: { path: /health }
requests:
  - path: /

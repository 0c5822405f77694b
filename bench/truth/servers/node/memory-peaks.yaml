server:
  start: node changes.cjs
  env: { CHANGE: memory-peaks }
ready: { path: /health }
requests:
  - path: /

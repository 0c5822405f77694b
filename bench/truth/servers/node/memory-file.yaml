server:
  start: node changes.cjs
  env: { CHANGE: memory-file }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: pooled, POOL: 50 }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: pooled, POOL: 200 }
ready: { path: /health }
requests:
  - path: /

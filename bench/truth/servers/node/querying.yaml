server:
  start: node changes.cjs
  env: { CHANGE: querying }
ready: { path: /health }
requests:
  - path: /

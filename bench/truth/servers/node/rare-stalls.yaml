server:
  start: node changes.cjs
  env: { CHANGE: rare-stalls }
ready: { path: /health }
requests:
  - path: /

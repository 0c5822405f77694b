server:
  start: node changes.cjs
  env: { CHANGE: brief-lock }
ready: { path: /health }
requests:
  - path: /

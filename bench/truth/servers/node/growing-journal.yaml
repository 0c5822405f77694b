server:
  start: node changes.cjs
  env: { CHANGE: growing-journal }
ready: { path: /health }
requests:
  - path: /

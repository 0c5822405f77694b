server:
  start: node changes.cjs
  env: { CHANGE: bounded-log }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: rescanning }
ready: { path: /health }
requests:
  - path: /

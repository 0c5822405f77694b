server:
  start: node changes.cjs
  env: { CHANGE: graph }
ready: { path: /health }
requests:
  - path: /

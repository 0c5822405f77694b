server:
  start: node changes.cjs
  env: { CHANGE: partial-graph }
ready: { path: /health }
requests:
  - path: /

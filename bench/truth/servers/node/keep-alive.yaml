server:
  start: node changes.cjs
  env: { CHANGE: near-searches }
ready: { path: /health }
requests:
  - path: /

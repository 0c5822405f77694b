server:
  start: node changes.cjs
  env: { CHANGE: near-searches, REQUESTS_PER_CONNECTION: '1' }
ready: { path: /health }
requests:
  - path: /

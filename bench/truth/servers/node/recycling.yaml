server:
  start: node changes.cjs
  env: { CHANGE: plain, REQUESTS_PER_CONNECTION: '2000' }
ready: { path: /health }
requests:
  - path: /

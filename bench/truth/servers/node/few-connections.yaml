server:
  start: node changes.cjs
  env: { CHANGE: plain, MOST_CONNECTIONS: 50 }
ready: { path: /health }
requests:
  - path: /

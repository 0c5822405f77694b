server:
  start: node changes.cjs
  env: { CHANGE: expiring }
ready: { path: /health }
requests:
  - path: /

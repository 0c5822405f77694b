server:
  start: node changes.cjs
  env: { CHANGE: empty-gzip }
ready: { path: /health }
requests:
  - path: /

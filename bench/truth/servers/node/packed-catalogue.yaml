server:
  start: node changes.cjs
  env: { CHANGE: packed-catalogue }
ready: { path: /health }
requests:
  - path: /

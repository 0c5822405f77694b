server:
  start: node changes.cjs
  env: { CHANGE: plain-catalogue }
ready: { path: /health }
requests:
  - path: /

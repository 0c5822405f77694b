server:
  start: node changes.cjs
  env: { CHANGE: rendering }
ready: { path: /health }
requests:
  - path: /${random:1-30000}

server:
  start: node changes.cjs
  env: { CHANGE: disk-cache }
ready: { path: /health }
requests:
  - path: /${random:1-30000}

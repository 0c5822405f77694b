server:
  start: node changes.cjs
  env: { CHANGE: spool-files }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: buffer-for-each }
ready: { path: /health }
requests:
  - path: /

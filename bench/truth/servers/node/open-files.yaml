server:
  start: node changes.cjs
  env: { CHANGE: open-files }
ready: { path: /health }
requests:
  - path: /

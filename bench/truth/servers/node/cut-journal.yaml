server:
  start: node changes.cjs
  env: { CHANGE: cut-journal }
ready: { path: /health }
requests:
  - path: /

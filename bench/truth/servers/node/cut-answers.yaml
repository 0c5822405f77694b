server:
  start: node changes.cjs
  env: { CHANGE: cut-answers }
ready: { path: /health }
requests:
  - path: /

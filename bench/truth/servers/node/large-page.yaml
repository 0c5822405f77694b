server:
  start: node changes.cjs
  env: { CHANGE: large-page }
ready: { path: /health }
requests:
  - path: /

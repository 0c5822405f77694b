server:
  start: node changes.cjs
  env: { CHANGE: polling }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: error-last }
ready: { path: /health }
requests:
  - path: /

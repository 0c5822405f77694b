server:
  start: node changes.cjs
  env: { CHANGE: late-error }
ready: { path: /health }
requests:
  - path: /

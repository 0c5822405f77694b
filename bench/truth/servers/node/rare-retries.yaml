server:
  start: node changes.cjs
  env: { CHANGE: rare-retries }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: buffered-page }
ready: { path: /health }
requests:
  - path: /

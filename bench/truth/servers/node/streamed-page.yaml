server:
  start: node changes.cjs
  env: { CHANGE: streamed-page }
ready: { path: /health }
requests:
  - path: /

server:
  start: node changes.cjs
  env: { CHANGE: long-headers }
ready: { path: /health }
requests:
  - path: /
